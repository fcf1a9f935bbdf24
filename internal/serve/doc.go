// Package serve lets others play over a connection: agents over HTTP and MCP, and participants over SSH.
package serve
