package oauth

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrWrongKey says that something was sealed with another key or under another label, or has been changed.
var ErrWrongKey = errors.New("it was encrypted with another key")

// Vault seals what must not be stored in the clear, with AES-256-GCM.
type Vault struct {
	// Key returns a long random text. It is called at each use, and not before.
	Key func() (string, error)
}

// Label says whose a sealed value is. Under any other it does not open.
type Label struct {
	Person, Service, URL string
}

// Secret is what a [Vault] holds.
type Secret interface{ kind() string }

func (Client) kind() string  { return "client" }
func (Attempt) kind() string { return "attempt" }
func (Tokens) kind() string  { return "grant" }

func (l Label) of(secret Secret) []byte {
	return fmt.Appendf(nil, "%s %q %q %q", secret.kind(), l.Person, l.Service, l.URL)
}

func (v Vault) cipher() (cipher.AEAD, error) {
	text, err := v.Key()
	if err != nil {
		return nil, fmt.Errorf("read the encryption key: %w", err)
	}
	key, err := hkdf.Key(sha256.New, []byte(text), nil, "parley oauth 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal encrypts a secret.
func (v Vault) Seal(label Label, secret Secret) ([]byte, error) {
	aead, err := v.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := json.Marshal(secret)
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plain, label.of(secret)), nil
}

// Open decrypts into a pointer to a secret of the kind that was sealed.
func (v Vault) Open(label Label, sealed []byte, into Secret) error {
	aead, err := v.cipher()
	if err != nil {
		return err
	}
	plain, err := aead.Open(nil, nil, sealed, label.of(into))
	if err != nil {
		return ErrWrongKey
	}
	return json.Unmarshal(plain, into)
}
