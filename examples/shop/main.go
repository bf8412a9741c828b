// Command shop is the worker of a shoe shop. It keeps its state in the SQLite
// file that SHOP_DATABASE names, or in shop.db.
package main

import (
	"cmp"
	"log"
	"os"

	"callyard.dev/callyard/workers"
)

func main() {
	shop, err := open(cmp.Or(os.Getenv("SHOP_DATABASE"), "shop.db"))
	if err != nil {
		log.Fatal(err)
	}
	workers.Main(
		shop.checkStock(), deliveryTime(), shop.findCustomer(), shop.placeOrder(), shop.refund(), shop.sendMail(),
		shop.getOrder(), shop.findRefund(), shop.cancelRefund(),
	)
}
