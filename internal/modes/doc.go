// Package modes holds the logic of the opt-in modes: personas, earlier trips and wish lists.
package modes
