// Package domain loads what travellers may want, checks options against it, and generates scenarios from it.
package domain
