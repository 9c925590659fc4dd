package cluster

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A balancer plays kube-proxy: a new connection goes to the next ready replica, and stays there even if that replica
// turns unready. With none ready it is closed at once.
type balancer struct {
	listener    net.Listener
	replicas    func() []*Replica
	turn        atomic.Int64
	connections atomic.Int64 // that reached a replica

	mu     sync.Mutex
	probed map[*Replica]time.Time // when each was last found ready
}

// probePeriod is how long a replica counts as ready. In a burst the API server opens hundreds of connections, and
// kube-proxy does not probe for each.
const probePeriod = 100 * time.Millisecond

func newBalancer(address string, replicas func() []*Replica) (*balancer, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	b := &balancer{listener: listener, replicas: replicas, probed: map[*Replica]time.Time{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go b.forward(client)
		}
	}()
	return b, nil
}

func (b *balancer) close() {
	if b != nil {
		_ = b.listener.Close() // fails only if already closed
	}
}

func (b *balancer) forward(client net.Conn) {
	defer client.Close()
	server := b.dial()
	if server == nil {
		return
	}
	defer server.Close()
	b.connections.Add(1)
	// Either side ending, cleanly or not, ends both.
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

func (b *balancer) dial() net.Conn {
	replicas, first := b.replicas(), int(b.turn.Add(1))
	for i := range replicas {
		replica := replicas[(first+i)%len(replicas)]
		if replica.PID() == 0 || !b.ready(replica) {
			continue
		}
		if server, err := net.Dial("tcp", replica.Address); err == nil {
			return server
		}
	}
	return nil
}

func (b *balancer) ready(replica *Replica) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.probed[replica]) < probePeriod {
		return true
	}
	if replica.ready(context.Background()) != nil {
		return false
	}
	b.probed[replica] = time.Now()
	return true
}
