// Package txt reads, writes, cleans and words text, with limits on what comes from outside.
package txt
