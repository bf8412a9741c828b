package query

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadersTakeTurnsWithinATaskOnly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		readers := turns{lines: map[string]*line{}}
		first, err := readers.await(t.Context(), "large")
		require.NoError(t, err)
		other, err := readers.await(t.Context(), "other")
		require.NoError(t, err)
		other()

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = readers.await(impatient, "large")
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		time.AfterFunc(time.Second, first)
		second, err := readers.await(t.Context(), "large")
		require.NoError(t, err)
		second()
		assert.Empty(t, readers.lines)
	})
}
