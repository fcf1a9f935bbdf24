import pytest

from userbench import ConfigError


def test_a_domain_is_played(make):
    _, info = make(domain="office").reset(seed=0)
    assert info["scenario"].startswith("office")
    assert "travel" not in info["instructions"]


@pytest.mark.parametrize("other", [{"url": "http://127.0.0.1:1"}, {"data": "clone"}])
def test_a_domain_that_cannot_be_honoured_is_refused(make, other):
    with pytest.raises(ConfigError, match="domain"):
        make(domain="office", **other)


def test_the_secret_reaches_the_server_and_no_transcript(make, report, monkeypatch, tmp_path):
    monkeypatch.setenv("USERBENCH_SUITE_SECRET", "between us two")
    env = make(out=tmp_path / "out")
    said = [env.reset(seed=0), env.step("[finish]")]
    env.close()
    assert "/private-" in report(tmp_path / "out")[0]["conditions"]["suite"]
    assert "between us two" not in str(said) + "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
