package serve

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"

	gossh "golang.org/x/crypto/ssh"

	"userbench/internal/txt"
)

// HostKey reads the private key at path, and makes one first if there is none. Only its owner may read the file.
func HostKey(path string) (gossh.Signer, error) {
	const private, sizeLimit = 0o600, 1 << 20
	text, err := txt.ReadFile(path, sizeLimit)
	if errors.Is(err, fs.ErrNotExist) {
		if text, err = newKey(); err != nil {
			return nil, err
		}
		if err := txt.ReplaceFile(path, text, private); err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	}
	key, err := gossh.ParsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a usable host key (%w); restore it from a copy, or delete it to make a new one, which returning participants' ssh will warn of", path, err)
	}
	// Copying a study's folder can loosen the mode.
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, private); err != nil {
			return nil, txt.Explain(path, err)
		}
	}
	return key, nil
}

func newKey() ([]byte, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	block, err := gossh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(block), nil
}
