package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pdrun/pdrun/actors"
	"github.com/pdrun/pdrun/kernel"
)

const (
	idlers = 10_000
	// patience bounds the wait for all fibers to arrive.
	patience = 20 * time.Second
)

// liveMemory is the bytes of reachable heap and of stacks. The second collection empties the pools.
func liveMemory() (heap, stacks float64) {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc), float64(m.StackInuse)
}

// liveMB is of the whole process, so it errs on the high side.
func liveMB() float64 {
	heap, stacks := liveMemory()
	return (heap + stacks) / 1e6
}

func idleScopes() (float64, error) {
	return withFamily(func(f family) (float64, error) {
		for i := range idlers {
			child, err := f.owner.Spawn(strconv.Itoa(i), f.child)
			if err != nil {
				return 0, err
			}
			if _, err := child.Pull("id"); err != nil {
				return 0, err
			}
		}
		return liveMB(), nil
	})
}

func idleFibers() (float64, error) {
	return withFamily(func(f family) (mb float64, err error) {
		child, err := f.owner.Spawn("child", f.child)
		if err != nil {
			return 0, err
		}
		ctx, release := context.WithTimeout(context.Background(), patience)
		defer release()
		var arrived atomic.Int64
		// The last fiber to arrive measures, while the others are blocked.
		each := func(ctx context.Context, _ uint64, st *kernel.PolydatState) error {
			if _, err := st.Pull("id"); err != nil {
				return err
			}
			if arrived.Add(1) == idlers {
				mb = liveMB()
				release()
			}
			<-ctx.Done()
			return ctx.Err()
		}
		_, err = child.Run(ctx, actors.Job{Cycles: 1 << 40, Fibers: idlers, Each: each})
		if !errors.Is(err, context.Canceled) {
			return 0, fmt.Errorf("%d of %d fibers arrived: %w", arrived.Load(), idlers, err)
		}
		return mb, nil
	})
}

func idleActors() (float64, error) {
	bare := newBareActors()
	for range idlers {
		defer bare.stop(bare.spawn())
	}
	return liveMB(), nil
}

// lifetimes takes both figures from one run, in one runtime.
func lifetimes(*builder) (ours, peer sample, err error) {
	const first, all = 100_000, 1_000_000
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // Quicker, and the live heap is the same.
	var early float64
	late, err := withFamily(func(f family) (float64, error) {
		if err := f.churn(first); err != nil {
			return 0, err
		}
		early, _ = liveMemory()
		err := f.churn(all - first)
		heap, _ := liveMemory()
		return heap, err
	})
	kB := func(bytes float64) sample { return func() (float64, error) { return bytes / 1e3, nil } }
	return kB(late), kB(early), err
}

// churn overlaps the lifetimes, since one at a time is mostly waiting for threads to wake.
func (f family) churn(count int) error {
	const hosts = 20
	var wg sync.WaitGroup
	errs := make([]error, hosts)
	for i := range hosts {
		wg.Go(func() { errs[i] = f.spawnAndEnd(strconv.Itoa(i), count/hosts) })
	}
	wg.Wait()
	return errors.Join(errs...)
}
