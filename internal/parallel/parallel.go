// Package parallel spreads numbered jobs over the CPUs. A job's result depends on its number alone and is stored
// under it, which is what makes results the same at any thread count.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For runs job(0) to job(n-1) on up to GOMAXPROCS goroutines. It starts no job after one has failed or ctx has ended,
// and returns the error of the lowest job that failed.
func For(ctx context.Context, n int, job func(i int) error) error {
	return With(ctx, n, func() struct{} { return struct{}{} }, func(_ struct{}, i int) error { return job(i) })
}

// With is [For] for jobs that need working memory: each goroutine calls scratch once and hands the result to its jobs.
func With[S any](ctx context.Context, n int, scratch func() S, job func(s S, i int) error) error {
	type failure struct {
		job int
		err error
	}
	var (
		next     atomic.Int64
		failures = make([]failure, min(n, runtime.GOMAXPROCS(0)))
	)
	work := func(worker int) {
		s := scratch()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if err := job(s, i); err != nil {
				next.Store(int64(n))
				failures[worker] = failure{i, err}
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < len(failures); worker++ {
		others.Go(func() { work(worker) })
	}
	if n > 0 {
		work(0) // on this goroutine, so that a lone job wakes no thread
	}
	others.Wait()

	first := failure{n, ctx.Err()}
	for _, f := range failures {
		if f.err != nil && f.job < first.job {
			first = f
		}
	}
	return first.err
}

// Batches is [For] with at most size jobs under way at once. Progress, if not nil, is told of each batch that ends.
func Batches(ctx context.Context, n, size int, progress func(done, total int), job func(i int) error) error {
	for first := 0; first < n; first += size {
		count := min(size, n-first)
		if err := For(ctx, count, func(i int) error { return job(first + i) }); err != nil {
			return err
		}
		if progress != nil {
			progress(first+count, n)
		}
	}
	return nil
}
