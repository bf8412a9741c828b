package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/workers"
	"callyard.dev/callyard/workers/workertest"
)

func newShop(t *testing.T) shop {
	t.Helper()
	s, err := open(filepath.Join(t.TempDir(), "shop.db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.db.Close() })
	return s
}

var runner = article{Product: "Trail Runner", Size: 42}

func TestASecondAttemptFindsTheFirstOrder(t *testing.T) {
	s := newShop(t)
	for attempt := range 2 {
		result := workertest.RunAs(t, workers.Call{ID: "call_1", Attempt: attempt + 1}, s.placeOrder(), newOrder{1, runner, 2})
		assert.JSONEq(t, `{"order_id":4712,"total_eur":240}`, string(result.Value))
	}
	assert.Equal(t, 1, workertest.Value[stock](t, s.checkStock(), runner).Pairs)
}

func TestARefusedOrderTakesNoStock(t *testing.T) {
	s := newShop(t)
	assert.EqualError(t, workertest.Run(t, s.placeOrder(), newOrder{1, runner, 4}).Error, "There are not enough pairs in stock.")
	assert.EqualError(t, workertest.Run(t, s.placeOrder(), newOrder{99, runner, 1}).Error, "There is no such customer.")
	assert.Equal(t, 3, workertest.Value[stock](t, s.checkStock(), runner).Pairs)
}

func TestRefundsStopAtTheOrdersPrice(t *testing.T) {
	s := newShop(t)
	assert.InDelta(t, 19.9, workertest.Value[refunded](t, s.refund(), newRefund{Order: 4711, Amount: 100.10}).Left, 0)
	assert.ErrorContains(t, workertest.Run(t, s.refund(), newRefund{Order: 4711, Amount: 20}).Error, "Only 19.90 EUR")
}

func TestARefundIsFoundByItsCallAndCanBeCancelled(t *testing.T) {
	s := newShop(t)
	assert.False(t, workertest.Value[foundRefund](t, s.findRefund(), refundKey{"call_1"}).Found)
	require.Nil(t, workertest.RunAs(t, workers.Call{ID: "call_1", Attempt: 1}, s.refund(), newRefund{Order: 4711, Amount: 19.90}).Error)
	assert.Equal(t, foundRefund{true, 1}, workertest.Value[foundRefund](t, s.findRefund(), refundKey{"call_1"}))
	assert.Equal(t, orderState{"anna@example.com", 120, 100.10}, workertest.Value[orderState](t, s.getOrder(), orderNumber{4711}))
	for range 2 {
		workertest.Value[string](t, s.cancelRefund(), refundNumber{1})
	}
	assert.Equal(t, orderState{"anna@example.com", 120, 120}, workertest.Value[orderState](t, s.getOrder(), orderNumber{4711}))
	assert.EqualError(t, workertest.Run(t, s.getOrder(), orderNumber{1}).Error, "There is no such order.")
}

func TestLookups(t *testing.T) {
	s := newShop(t)
	assert.Equal(t, "王伟", workertest.Value[customer](t, s.findCustomer(), address{"WEI@example.com"}).Name)
	assert.Equal(t, 4, workertest.Value[delivery](t, deliveryTime(), destination{"80331"}).Days)
	assert.ErrorIs(t, workertest.Run(t, deliveryTime(), destination{"Berlin"}).Error, contracts.InvalidArguments)
}

func TestMailGoesToTheOutbox(t *testing.T) {
	s := newShop(t)
	workertest.Value[string](t, s.sendMail(), mail{"anna@example.com", "Grüße", "👟"})
	var subject string
	require.NoError(t, s.db.QueryRow("SELECT subject FROM outbox").Scan(&subject))
	assert.Equal(t, "Grüße", subject)
}
