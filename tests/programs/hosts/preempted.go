// Keeps goroutines in loops that only SIGURG can preempt while it collects garbage, and recovers from a fault.
package main

// Importing C makes the program dynamic, and has Go start its threads and set its handlers through libc.

import "C"

import (
	"fmt"
	"runtime"
	"time"
)

//go:noinline
func hotPreempted() {
	for {
	}
}

func main() {
	for i := 0; i < 3; i++ {
		go hotPreempted()
	}
	for i := 0; i < 5; i++ {
		time.Sleep(50 * time.Millisecond)
		runtime.GC()
	}
	defer func() {
		if recover() != nil {
			fmt.Println("ok")
		}
	}()
	var nowhere *int
	*nowhere = 1
}
