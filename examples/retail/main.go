// Command retail is the worker of an online shop. Its tools check nothing of the shop's policy: the rules in callyard.yaml do.
// It keeps all changes in memory.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"callyard.dev/callyard/workers"
)

//go:embed db.json
var ownData []byte

func main() {
	file := flag.String("data", "", "a JSON `file` of products, users and orders, which is only read (default: the example's db.json)")
	nats := flag.String("nats", os.Getenv("CALLYARD_NATS"), "the `URL` of NATS (default: that of orchestrator dev)")
	if flag.Parse(); flag.NArg() > 0 {
		log.Fatalf("%q is no flag; name a data file with --data", flag.Arg(0))
	}
	if err := serve(*file, *nats); err != nil {
		log.Fatal(err)
	}
}

func serve(file, nats string) (err error) {
	data := ownData
	if file != "" {
		if data, err = os.ReadFile(file); err != nil {
			return err
		}
	}
	s, err := load(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return workers.Serve(ctx, workers.Options{NATS: nats},
		s.findUserByEmail(), s.findUserByName(), s.getUser(), s.getOrder(), s.getProduct(), s.getItem(), s.listProducts(),
		s.modifyUserAddress(), s.cancelOrder(), s.modifyOrderAddress(), s.modifyOrderPayment(),
		s.modifyItems(), s.returnItems(), s.exchangeItems(), calculate(), transfer(), s.getChanges(),
	)
}
