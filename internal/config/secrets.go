package config

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"parley/scope"
)

const (
	mask = "********"
	// A shorter "secret" is a stand-in such as "none". Masking it would only garble other words.
	shortestSecret = 8
)

// Secrets returns every token, model key and password in a URL that the config knows of. The longest
// come first, so that replacing them in order leaves no part of one that contains another.
func (c *Config) Secrets() []string { return slices.Clone(c.secrets) }

// Credentials returns those of the secrets that could not be an ordinary word, so that replies can be kept
// free of them. That leaves out a password such as "postgres", and a variable such as TZ=Europe/Berlin.
func (c *Config) Credentials() []string {
	const longestWord, shortestToken = 11, 20
	return slices.DeleteFunc(c.Secrets(), func(secret string) bool {
		hasDigit := strings.ContainsAny(secret, "0123456789")
		if slices.Contains(c.passedOn, secret) {
			return len(secret) < shortestToken || !hasDigit || secret[0] == '/' || strings.Contains(secret, "://")
		}
		return len(secret) < shortestSecret || len(secret) <= longestWord && !hasDigit
	})
}

var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}

func (r *resolver) allSecrets(accounts []Account) []string {
	var addresses []string
	for _, account := range accounts {
		addresses = append(addresses, account.Proxy, account.APIURL)
	}
	for _, provider := range r.doc.Providers {
		addresses = append(addresses, provider.BaseURL)
	}
	addresses = append(addresses, r.doc.Drive.RedisURL)
	for _, name := range proxyVariables {
		address, _ := r.env.lookup(name)
		addresses = append(addresses, address)
	}
	secrets := slices.Concat(r.secrets, r.passedOn)
	for _, address := range addresses {
		secrets = append(secrets, passwordsIn(address)...)
	}
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(secrets)
}

// passwordsIn returns a URL's password, both as it is sent and as a URL spells it.
func passwordsIn(address string) []string {
	if !strings.Contains(address, "://") {
		address = "http://" + address // the proxy variables may leave the scheme out
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	_, escaped, _ := strings.Cut(parsed.User.String(), ":")
	return []string{password, escaped}
}

// withoutSecrets masks the secrets that were also written under a key that is none.
func withoutSecrets(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, mask)
		}
	}
	return text
}

// TokenFile holds the admin token unless that is configured.
func (c *Config) TokenFile() string { return filepath.Join(c.StateDir, "api-token") }

// PrivatePaths are the gateway's own, which no command or MCP server may see.
func (c *Config) PrivatePaths() []string {
	paths := []string{c.StateDir}
	if dir := c.IndexDir(); !scope.Contains(c.StateDir, dir) {
		paths = append(paths, dir)
	}
	if c.File != "" {
		paths = append(paths, c.File, filepath.Join(filepath.Dir(c.File), ".env"))
	} else if dotEnv, err := filepath.Abs(".env"); err == nil && len(c.DotEnv) > 0 {
		paths = append(paths, dotEnv)
	}
	if database := c.Database.Path; database != "" {
		paths = append(paths, database, database+"-wal", database+"-shm")
	}
	return paths
}
