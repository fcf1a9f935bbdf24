// Package domains holds the data of the domains that ship with the program, one folder each.
package domains

import "embed"

// Files has a folder for each domain.
//
//go:embed */*
var Files embed.FS
