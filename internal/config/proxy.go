package config

import (
	"maps"
	"slices"
	"strings"
)

// ProxyVariables returns those of .env that say how to reach the network.
func (c *Config) ProxyVariables() map[string]string {
	variables := maps.Clone(c.DotEnv)
	maps.DeleteFunc(variables, func(name, _ string) bool {
		return !slices.Contains([]string{"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"}, strings.ToUpper(name))
	})
	return variables
}
