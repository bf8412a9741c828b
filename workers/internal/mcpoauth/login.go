package mcpoauth

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"callyard.dev/callyard/internal/loopback"
	"callyard.dev/callyard/internal/oauthdiscovery"
	"callyard.dev/callyard/workers/internal/secrets"
)

const consentFor = 10 * time.Minute

// Login has a person consent in a browser, and saves their tokens. The browser comes back to
// a port on loopback, which 0 leaves open. If it is on another machine, its last address is read from in.
func (c *Config) Login(ctx context.Context, port int, in io.Reader, out io.Writer) error {
	// Nobody should consent to tokens that cannot be saved.
	if err := c.checkFile(ctx); err != nil {
		return err
	}
	listener, err := loopback.Listen(fmt.Sprintf(":%d", port))
	if err != nil {
		return err
	}
	defer listener.Close()
	redirect := "http://" + listener.Addr().String() + "/callback"
	g := grant{URL: c.server(), Client: c.client()}
	if g.Server, err = oauthdiscovery.Discover(ctx, c.address.String(), c.options()); err == nil && c.ClientID == "" {
		g.Client, err = g.Server.Register(ctx, redirect)
	}
	if errors.Is(err, oauthdiscovery.ErrNoRegistration) {
		return fmt.Errorf("%w. Register one with the redirect URL %s, put its client_id in oauth, and log in with --port %d",
			err, redirect, listener.Addr().(*net.TCPAddr).Port)
	}
	if err != nil {
		return err
	}

	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	fmt.Fprintf(out, "Open this address in a browser, and sign in to %s:\n\n  %s\n\n", c.address.Host, g.Server.ConsentURL(g.Client, redirect, state, verifier))
	fmt.Fprintln(out, "If the browser is on another machine, it ends at a page that does not load. Paste that page's address here.")
	answer, err := awaitAnswer(ctx, state, listener, in, out)
	if err != nil {
		return err
	}
	if g.Token, err = g.Server.Exchange(ctx, g.Client, redirect, verifier, answer); err != nil {
		var hidden secrets.Set
		hidden.Add(g.Client.Secret)
		return tokenError(err, &hidden)
	}
	unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.save(g); err != nil {
		return err
	}
	fmt.Fprintf(out, "Signed in. The tokens are in %s.\n", c.TokenFile)
	if g.Token.RefreshToken == "" && !g.Token.Expiry.IsZero() {
		fmt.Fprintf(out, "The server gave no refresh token, so you must log in again by %s.\n", g.Token.Expiry.Format(time.RFC3339))
	}
	return nil
}

// checkFile makes the token file's folder, and keeps a mistyped token_file from replacing a file of another kind.
func (c *Config) checkFile(ctx context.Context) error {
	if err := os.MkdirAll(filepath.Dir(c.TokenFile), 0o700); err != nil {
		return err
	}
	content, err := os.ReadFile(c.TokenFile)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if old, _ := c.parse(content); len(content) > 0 && old.URL != c.server() {
		return fmt.Errorf("%s is not a token file of this server; delete it, or name another token_file", c.TokenFile)
	}
	unlock, err := c.lock(ctx)
	if err == nil {
		unlock()
	}
	return err
}

// awaitAnswer returns the first query with this login's state, be it from the browser or pasted.
func awaitAnswer(ctx context.Context, state string, listener net.Listener, in io.Reader, out io.Writer) (url.Values, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, consentFor, errors.New("nobody has signed in within 10 minutes"))
	defer cancel()
	answers, pasted := make(chan url.Values, 1), make(chan string)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the answer that the worker waits for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page. The terminal says whether you are signed in.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	go func() {
		for lines := bufio.NewScanner(in); lines.Scan(); {
			select {
			case pasted <- strings.TrimSpace(lines.Text()):
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		select {
		case answer := <-answers:
			return answer, nil
		case line := <-pasted:
			if address, err := url.Parse(line); err == nil && address.Query().Get("state") == state && !address.Query().Has("code_challenge") {
				return address.Query(), nil
			}
			fmt.Fprintf(out, "That is not the address at which this sign-in ends. It starts with http://%s/callback.\n", listener.Addr())
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}
