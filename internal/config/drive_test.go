package config_test

import "testing"

func TestDriveMistakes(t *testing.T) {
	t.Parallel()
	wantOneEach(t, [][2]string{
		{"drive: {backend: s3}", "1: drive.s3: needs endpoint"},
		{"drive: {backend: s3, s3: {endpoint: 'ftp://store'}}", "1: drive.s3: endpoint must be"},
		{"drive: {backend: s3, s3: {endpoint: store}}", "1: drive.s3: needs bucket"},
		{"drive: {backend: s3, s3: {endpoint: store, bucket: files/ours}}", "1: drive.s3: bucket must be"},
		{"drive: {backend: s3, s3: {endpoint: store, bucket: files, accessKey: k}}", "1: drive.s3: needs both"},
		{"drive: {redisUrl: 'host:6379'}", "1: drive.redisUrl: is not a Redis address"},
		{"drive: {redisUrl: 'redis://host/cache'}", "1: drive.redisUrl: is not a Redis address"},
	})
}

func TestDriveSettingsWithoutTheBackendWarn(t *testing.T) {
	t.Parallel()
	wantLines(t, newFolder(t, "drive: {s3: {bucket: files}}").warnings(), "config.yaml:1: drive.s3: has no effect unless")
	wantLines(t, newFolder(t, "drive: {redis_url: 'redis://host'}").warnings(), "config.yaml:1: drive.redisUrl: has no effect unless")
}
