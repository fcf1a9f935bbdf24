// Package judge measures travellers and players from outside: audits, reviews and comparisons of two episodes.
package judge
