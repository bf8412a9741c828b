package mcptool

import (
	"bytes"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// answerReader hands a body to the SDK, be that JSON or a stream of events. It holds each message back until the exchange has received it.
type answerReader struct {
	body    io.ReadCloser
	release func()
	// exchangeFor finds the exchange that is to receive a message.
	exchangeFor func(jsonrpc.Message) *exchange
	hear        listener
	stream      bool

	line, message, ready bytes.Buffer
	err                  error
}

func (r *answerReader) Read(buffer []byte) (int, error) {
	for r.ready.Len() == 0 && r.err == nil && len(buffer) > 0 {
		r.err = r.fill(buffer)
	}
	if r.ready.Len() == 0 {
		return 0, r.err
	}
	return r.ready.Read(buffer)
}

func (r *answerReader) fill(scratch []byte) error {
	n, readErr := r.body.Read(scratch)
	for part := range bytes.Lines(scratch[:n]) {
		if err := r.add(part); err != nil {
			return err
		}
	}
	if readErr != io.EOF {
		return readErr
	}
	if err := r.endLine(); err != nil {
		return err
	}
	if err := r.endMessage(); err != nil {
		return err
	}
	return io.EOF
}

// add takes a line, or a part of one.
func (r *answerReader) add(part []byte) error {
	if r.line.Len()+r.message.Len()+len(part) > maxMessageBytes {
		return errTooLarge
	}
	if !r.stream {
		r.message.Write(part)
		return nil
	}
	r.line.Write(part)
	if bytes.HasSuffix(part, []byte("\n")) {
		return r.endLine()
	}
	return nil
}

func (r *answerReader) endLine() (err error) {
	line := r.line.Bytes()
	r.line = bytes.Buffer{}
	if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		// The lines of one message become one, which means the same in JSON.
		r.message.Write(bytes.TrimSpace(data))
		return nil
	}
	if r.stream && len(bytes.TrimSpace(line)) == 0 {
		err = r.endMessage()
	}
	r.ready.Write(line)
	return err
}

func (r *answerReader) endMessage() error {
	text := r.message.Bytes()
	r.message = bytes.Buffer{}
	if message, err := jsonrpc.DecodeMessage(text); err == nil {
		standIn, err := r.exchangeFor(message).receive(message, text, r.hear)
		if standIn != nil {
			text, err = jsonrpc.EncodeMessage(standIn)
		}
		if err != nil {
			return err
		}
	}
	if r.stream && len(text) > 0 {
		r.ready.WriteString("data: ")
		text = append(text, '\n')
	}
	r.ready.Write(text)
	return nil
}

func (r *answerReader) Close() error {
	defer r.release()
	return r.body.Close()
}
