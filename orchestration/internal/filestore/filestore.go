// Package filestore keeps the bytes of files: in the database, in parts, or in a bucket. The record says which files there are.
package filestore

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"time"

	"callyard.dev/callyard/contracts"
	"callyard.dev/callyard/orchestration/internal/record"
	"callyard.dev/callyard/orchestration/internal/state"
)

// uploadLifetime is how long a file waits for a task to take it.
const uploadLifetime = 24 * time.Hour

// ErrTooLarge refuses a file for its size.
var ErrTooLarge = contracts.Errorf(contracts.TooLarge, "a file may have %d bytes (32 MiB)", contracts.MaxFileBytes)

// Store stores and reads files. Whoever calls it has checked who asks.
type Store struct {
	record *record.Store
	// bucket is the URL of the one that takes new files, or "" if the database does.
	bucket  string
	buckets buckets
}

// New returns a store. It does not reach the bucket yet, which may be down.
func New(store *record.Store, bucket string) *Store { return &Store{record: store, bucket: bucket} }

// Upload is a file as its sender describes it.
type Upload struct{ Tenant, Owner, Name, ContentType string }

// Put stores a new file, of which it holds only a part in memory at a time.
func (s *Store) Put(ctx context.Context, in Upload, content io.Reader) (contracts.File, error) {
	buffered := bufio.NewReaderSize(content, sniffBytes)
	head, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return contracts.File{}, err
	}
	file, err := s.describe(in, head)
	if err != nil {
		return contracts.File{}, err
	}
	if err := s.record.BeginFile(ctx, file, time.Now().Add(uploadLifetime)); err != nil {
		return contracts.File{}, err
	}
	whole, err := s.complete(ctx, file, buffered, s.write)
	if err != nil {
		_ = s.record.RemoveFile(ctx, file) // or else it expires
	}
	return whole, err
}

// PutOnce is [Store.Put], unless the owner has such a file already.
func (s *Store) PutOnce(ctx context.Context, in Upload, content []byte) (contracts.File, error) {
	if len(content) > contracts.MaxFileBytes {
		return contracts.File{}, ErrTooLarge
	}
	like, err := s.describe(in, content[:min(len(content), sniffBytes)])
	if err != nil {
		return contracts.File{}, err
	}
	like.SHA256 = fmt.Sprintf("%x", sha256.Sum256(content))
	file, err := s.record.ReuseFile(ctx, like, time.Now().Add(uploadLifetime))
	if errors.Is(err, contracts.NotFound) {
		return s.Put(ctx, in, bytes.NewReader(content))
	}
	return file, err
}

func (s *Store) describe(in Upload, head []byte) (file state.File, err error) {
	file.ID, file.Name, file.Owner, file.Bucket = record.NewID("file"), cleanName(in.Name), in.Owner, s.bucket
	file.Tenant = in.Tenant
	file.ContentType, err = typeOf(in.ContentType, head)
	return file, err
}

// complete has write store the content, and then makes the file usable.
func (s *Store) complete(ctx context.Context, file state.File, content io.Reader, write func(context.Context, state.File, io.Reader) error) (contracts.File, error) {
	measured := &meter{Reader: content, digest: sha256.New()}
	if err := write(ctx, file, measured); err != nil {
		return contracts.File{}, err
	}
	file.Size, file.SHA256 = measured.size, measured.sum()
	if err := s.record.CompleteFile(ctx, file.File); err != nil {
		return contracts.File{}, err
	}
	stored, err := s.record.Upload(ctx, file.ID) // it may have been erased meanwhile
	return stored.File, err
}

func (s *Store) write(ctx context.Context, file state.File, content io.Reader) error {
	if file.Bucket != "" {
		return s.buckets.write(ctx, file.Bucket, file.ID, content)
	}
	var part bytes.Buffer
	for offset := int64(0); ; offset += int64(part.Len()) {
		part.Reset()
		if size, err := part.ReadFrom(io.LimitReader(content, contracts.ChunkBytes)); size == 0 || err != nil {
			return err
		}
		if err := s.record.AppendToFile(ctx, file.ID, offset, part.Bytes()); err != nil {
			return err
		}
	}
}
