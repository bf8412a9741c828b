package model

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	openai "github.com/sashabaranov/go-openai"

	"callyard.dev/callyard/internal/retryafter"
)

const (
	// maxReplyBytes counts a stream's framing, which is some hundred bytes for each token.
	maxReplyBytes = 64 << 20
	maxErrorBytes = 64 << 10
	maxFrameLines = 1000
	// endOfBody is put after every stream, because go-openai ends a cut one just like a whole one.
	endOfBody = "[END OF BODY]"
)

var httpClient = func() *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	// A redirect would take the key, and the conversation, somewhere that nobody configured.
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}()

type stream interface {
	RecvRaw() ([]byte, error)
	Close() error
}

// frames sends body, and yields the JSON values of the answer: many for a
// stream, and else one. A stream without its end marker ends in io.ErrUnexpectedEOF.
func (m Model) frames(ctx context.Context, body []byte) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		exchange := &exchange{Model: m, request: body}
		events, err := exchange.open(ctx)
		if err != nil {
			yield(nil, err)
			return
		}
		defer events.Close()
		if exchange.whole != nil {
			yield(exchange.whole, nil)
			return
		}
		for {
			frame, err := nextFrame(events)
			if errors.Is(err, io.EOF) || !yield(frame, err) || err != nil {
				return
			}
		}
	}
}

// nextFrame joins the lines of a value that takes several.
func nextFrame(events stream) (frame []byte, err error) {
	for lines := 0; len(frame) == 0 || !json.Valid(frame); lines++ {
		line, err := events.RecvRaw()
		switch {
		case string(line) == endOfBody, errors.Is(err, io.EOF) && len(frame) > 0:
			return nil, io.ErrUnexpectedEOF
		case err != nil:
			return nil, err
		case lines > maxFrameLines:
			return nil, errors.New("sent a stream that is not JSON")
		}
		frame = append(frame, line...)
	}
	return frame, nil
}

// exchange is go-openai's HTTP client for one request. It sends Callyard's own
// body, since go-openai's types drop opaque fields, and keeps what go-openai
// would lose of the answer: Retry-After, and a body that is no stream.
type exchange struct {
	Model
	request, whole []byte
}

func (e *exchange) open(ctx context.Context) (stream, error) {
	config := openai.DefaultConfig(e.APIKey)
	config.BaseURL = e.BaseURL
	if e.APIVersion != "" {
		config = openai.DefaultAzureConfig(e.APIKey, e.BaseURL)
		config.APIVersion, config.AzureModelMapperFunc = e.APIVersion, func(string) string { return url.PathEscape(e.Settings.Model) }
	}
	config.HTTPClient, config.EmptyMessagesLimit = e, maxReplyBytes
	client := openai.NewClientWithConfig(config)
	if e.Settings.API == Responses {
		return client.CreateResponseStream(ctx, openai.CreateResponseRequest{})
	}
	return client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(e.request)), nil }
	request.Body, _ = request.GetBody()
	request.ContentLength = int64(len(e.request))
	if !e.Settings.Stream {
		request.Header.Set("Accept", "application/json")
	}
	if profiles[e.Settings.Provider].azure && e.APIKey != "" {
		request.Header.Del("Authorization")
		request.Header.Set(openai.AzureAPIKeyHeader, e.APIKey)
	}
	for name, value := range e.Headers {
		request.Header.Set(name, value)
	}
	response, err := httpClient.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		// Not %w: an io.EOF here is not the end of a stream.
		return nil, fmt.Errorf("could not be reached at %s: %s", request.URL.Host, withURL.Err.Error())
	}
	if err := e.sort(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response, nil
}

// sort goes by the first bytes, because servers mislabel their content.
func (e *exchange) sort(response *http.Response) (err error) {
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		wait, _ := time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms")
		return refusal{response.StatusCode, body, max(wait, retryafter.Of(response.Header))}
	}
	body := bufio.NewReader(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	first := ' '
	for err == nil && (unicode.IsSpace(first) || first == '\uFEFF') {
		first, _, err = body.ReadRune()
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	} else if err = errors.Join(err, body.UnreadRune()); err != nil {
		return err
	}
	if strings.ContainsRune("{[<", first) {
		e.whole, err = io.ReadAll(body)
		return err
	}
	response.Body = &eventLines{Closer: response.Body, body: body}
	return nil
}

// eventLines passes a stream on to go-openai. It marks the end of the body,
// and spells errors so that go-openai, which would lose most of them, takes them for data.
type eventLines struct {
	io.Closer
	body    *bufio.Reader
	pending []byte
	err     error
}

func (l *eventLines) Read(into []byte) (int, error) {
	if len(l.pending) == 0 && l.err == nil {
		l.pending, l.err = l.body.ReadBytes('\n')
		l.pending = bytes.Replace(l.pending, []byte(`{"error":`), []byte(`{ "error":`), 1)
		if errors.Is(l.err, io.EOF) {
			l.pending = append(l.pending, "\ndata: "+endOfBody+"\n"...)
		}
	}
	if len(l.pending) == 0 {
		return 0, l.err
	}
	n := copy(into, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}
