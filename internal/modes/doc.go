// Package modes holds the logic of the opt-in modes: personas, histories and wish lists.
package modes
