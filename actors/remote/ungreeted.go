package remote

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// refuseUngreeted tells a coordinator of a release that knows no greeting that the versions differ. Such a one says hello
// in JSON, and reads a reason only in JSON, at its own address.
func (w *Worker) refuseUngreeted(stream remote.Remoting_ReceiveServer) {
	m, _ := stream.Recv() // A failure leaves no envelope.
	batch := m.GetMessageBatch()
	var text wrapperspb.BytesValue
	var hello struct{ Session, Version, ReplyTo string }
	if len(batch.GetEnvelopes()) != 1 || proto.Unmarshal(batch.Envelopes[0].MessageData, &text) != nil ||
		json.Unmarshal(text.Value, &hello) != nil {
		return
	}
	address, err := checkAddress(hello.ReplyTo, w.node.client != nil)
	if err != nil {
		return
	}
	why := fmt.Sprintf("the worker has a newer version than the coordinator's %.100q; they must be the same", hello.Version)
	w.log.Printf("refused %s: %v", address, why)
	text.Value, _ = json.Marshal(map[string]string{"Kind": "refused", "Session": hello.Session, "Error": why}) // Text always encodes.
	batch.Envelopes[0].MessageData, _ = proto.Marshal(&text)
	batch.Targets = []*actor.PID{actor.NewPID(address, "pdrun")}
	ctx, cancel := context.WithTimeout(stream.Context(), workerPatience)
	defer cancel()
	_ = call(ctx, address, w.node.client, m) // It ends when that coordinator hangs up.
}
