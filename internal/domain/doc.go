// Package domain loads a domain from its folder of data, checks options against its preferences, and generates
// its scenarios. docs/domains.md describes the folder.
package domain
