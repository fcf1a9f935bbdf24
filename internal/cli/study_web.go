package cli

import (
	"context"
	"log"
	"net"
	"time"

	"userbench/internal/serve"
	"userbench/internal/txt"
)

// serveWeb offers c.Study to browsers until ctx ends. It fills in the rest of c.
func (a *app) serveWeb(ctx context.Context, listen string, c serve.WebConfig) error {
	listener, err := listenForParticipants(listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	c.Log = log.New(a.stderr, "", log.LstdFlags)
	c.Loopback = listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	c.Limits = serve.DefaultWebLimits()
	c.Limits.Idle = time.Duration(c.Study.Settings.Server.IdleMinutes) * time.Minute
	web, err := serve.NewWeb(c)
	if err != nil {
		return failed(err)
	}
	defer web.Close()
	// A log that is piped to a program which has gone must not end everyone's session.
	outliveReader()
	if a.say("%s", serve.BaseURL(listener)); a.unsaid != nil {
		return nil //nolint:nilerr // Main reports it.
	}
	c.Study.Setup.Divert(func(warning string) { c.Log.Print(txt.Line(warning)) })
	switch {
	case c.Preview:
		c.Log.Print("open that address in a browser; ctrl+c ends the preview and erases it")
	case c.Loopback:
		c.Log.Print("only this computer can connect; for others, put an HTTPS proxy in front and set recruiting.url")
	default:
		c.Log.Print("this is plain HTTP, so codes cross the network unencrypted unless an HTTPS proxy is in front")
	}
	return failed(web.Serve(ctx, listener))
}
