// Records pasted text and time away during a counted episode, as the consent page says.
// Each observation waits in storage until the server has it, and its id makes it count once.
(() => {
  "use strict";
  const board = document.getElementById("board");
  if (!board) return;
  const prefix = `userbench:${board.dataset.person}:observed:`;
  const tabs = new BroadcastChannel(prefix);
  const waiting = new Map();
  const squeezed = (text) => text.replace(/\s+/g, "");
  const newID = () => [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36)).join("");
  const countedEpisode = () => Number(board.dataset.counted);
  let away = null;
  let copied = "";
  let sending = false;

  // A browser may refuse storage. Then an observation waits only as long as its page.
  function stored(use) {
    try { return use(); } catch { return null; }
  }
  function keep(observation) {
    waiting.set(observation.id, observation);
    stored(() => localStorage.setItem(prefix + observation.id, JSON.stringify(observation)));
  }

  async function send() {
    const observation = [...waiting.values()].find(({ id }) => id !== away?.id);
    if (sending || !observation) return;
    sending = true;
    const body = new URLSearchParams(new FormData(document.getElementById("stamp")));
    body.set("observation", JSON.stringify(observation));
    const request = { method: "POST", body, keepalive: body.toString().length < 30000, signal: AbortSignal.timeout?.(20000) };
    const response = await fetch("observe", request).catch(() => null);
    sending = false;
    // One that the server can never take must not hold up the rest.
    if (![204, 400, 413].includes(response?.status)) return;
    waiting.delete(observation.id);
    stored(() => localStorage.removeItem(prefix + observation.id));
    send();
  }

  function noteCopy(text) {
    copied = squeezed(text);
    stored(() => sessionStorage.setItem(prefix + "copied", copied));
  }
  for (const name of ["copy", "cut", "dragstart"]) {
    document.addEventListener(name, () => {
      const field = document.activeElement;
      const inField = field?.selectionEnd > field?.selectionStart;
      noteCopy(inField ? field.value.slice(field.selectionStart, field.selectionEnd) : String(getSelection()));
      tabs.postMessage({ copied });
    });
  }
  for (const name of ["paste", "drop"]) {
    board.addEventListener(name, (event) => {
      const text = (event.clipboardData || event.dataTransfer).getData("text/plain");
      if (!countedEpisode() || !event.target.matches?.("input, textarea") || [copied, ""].includes(squeezed(text))) return;
      keep({ id: newID(), episode: countedEpisode(), pasted: text.slice(0, 20000) });
      send();
    });
  }

  // The time so far is kept as it passes, since a phone may discard a hidden tab without warning.
  function keepAway() {
    const seconds = away ? (Date.now() - away.since) / 1000 : 0;
    if (seconds >= 1) keep({ id: away.id, episode: away.episode, away_seconds: seconds });
  }
  function depart() {
    if (!away && countedEpisode()) away = { id: newID(), episode: countedEpisode(), since: Date.now() };
  }
  function stopCounting() {
    keepAway();
    away = null;
    send();
  }
  // Time in another tab of this study is not time away.
  function arrive() {
    stopCounting();
    tabs.postMessage({ here: true });
  }
  tabs.onmessage = ({ data }) => (data.here ? stopCounting() : noteCopy(data.copied));
  addEventListener("blur", depart);
  addEventListener("focus", arrive);
  addEventListener("pagehide", stopCounting);
  document.addEventListener("visibilitychange", () => (document.hidden ? depart() : arrive()));
  board.addEventListener("drawn", () => { if (!countedEpisode()) stopCounting(); });
  setInterval(() => { keepAway(); send(); }, 3000);

  copied = stored(() => sessionStorage.getItem(prefix + "copied")) || "";
  stored(() => {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix))) {
      const observation = JSON.parse(localStorage.getItem(key));
      waiting.set(observation.id, observation);
    }
  });
  if (!document.hidden) arrive();
})();
