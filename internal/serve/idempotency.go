package serve

import (
	"net/http"
	"reflect"
	"sync"
)

// startKey is an idempotency key within one client's own, since two agents may well both count from 1.
type startKey struct{ client, player, key string }

type keyedStart struct {
	request startRequest
	episode func() (*hosted, error)
}

// startOnce opens one episode for a key however often it is asked, for as long as the pool keeps that episode.
func (p *Pool) startOnce(request startRequest, client, key string) (*hosted, error) {
	if key == "" {
		return p.start(request, client, startKey{})
	}
	if err := checkKey(key); err != nil {
		return nil, err
	}
	scoped := startKey{client: client, player: request.Player, key: key}
	fresh := &keyedStart{request: request, episode: sync.OnceValues(func() (*hosted, error) {
		h, err := p.start(request, client, scoped)
		if err != nil {
			p.starts.Delete(scoped)
		}
		return h, err
	})}
	stored, _ := p.starts.LoadOrStore(scoped, fresh)
	first := stored.(*keyedStart)
	if !reflect.DeepEqual(first.request, request) {
		return nil, refuse(http.StatusUnprocessableEntity, "key_reused",
			"that idempotency key started another episode; give each start a key of its own")
	}
	return first.episode()
}

func checkKey(key string) error {
	if len(key) > maxKey {
		return badRequest("the idempotency key has %d bytes; shorten it to %d", len(key), maxKey)
	}
	return nil
}
