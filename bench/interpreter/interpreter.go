// Package interpreter holds the Interpreter and Start families.
//
// Each file in programs/ is one task in Scheme, Lua, Tengo, JavaScript and
// Starlark. Those in others/ use further features, in the languages that have them,
// and stay out of the means. A workload is named program/engine, so -only picks both:
//
//	go run . -only 'fib|sorting' interpreter      two programs in every engine
//	go run . -only '/(tengo|lua5.4)' interpreter  every program beside two peers
//	go run . -only 'fib/memlisp' interpreter      no peer, as for a profile
package interpreter

import (
	"fmt"
	"math"
	"strings"

	"github.com/memlisp/memlisp"
	"github.com/memlisp/memlisp/bench/measure"
)

const cLua = "lua5.4"

// Family compares each program with the fastest Go peer on that program, and with C Lua.
var Family = measure.Family{Name: "Interpreter", Mean: 4, Run: runPrograms}

func runPrograms(c measure.Config, r *measure.Report) error {
	programs, err := loadPrograms()
	if err != nil {
		return err
	}
	db, err := memlisp.Open("")
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()

	var besideLua, othersBesideLua []measure.Result
	for _, p := range programs {
		fastest, err := fastestGoPeer(c, p)
		if err != nil {
			return err
		}
		wantsLua := c.Wants(p.name+"/"+cLua) && !p.loopsInHost() && p.sections["lua"] != ""
		if fastest.Peer == "" && !wantsLua && !c.Wants(p.name+"/memlisp") {
			continue
		}
		ours, err := p.timeIn(c, memlispEngine(db, p.typed))
		if err != nil {
			return err
		}
		fastest.Ours = measure.Millis(ours)
		if fastest.Peer == "" && !wantsLua {
			fastest.Theirs, fastest.Peer = fastest.Ours, "itself"
		}
		if fastest.Peer != "" {
			r.Add(fastest)
		}
		if wantsLua {
			theirs, err := p.timeInCLua(c)
			if err != nil {
				return err
			}
			result := measure.Result{Workload: p.name, Ours: fastest.Ours, Theirs: measure.Millis(theirs), Peer: cLua, Aside: true}
			if p.other {
				othersBesideLua = append(othersBesideLua, result)
			} else {
				besideLua = append(besideLua, result)
			}
		}
	}
	reportBesideLua(r, besideLua)
	for _, result := range othersBesideLua {
		r.Add(result)
	}
	return nil
}

// fastestGoPeer times the chosen peers, and returns a result that lacks only our side.
func fastestGoPeer(c measure.Config, p program) (measure.Result, error) {
	result := measure.Result{Workload: p.name, Aside: true}
	var all []string
	for _, peer := range goPeers {
		if !c.Wants(p.name+"/"+peer.name) || p.sections[peer.language] == "" {
			continue
		}
		elapsed, err := p.timeIn(c, peer)
		if err != nil {
			return result, err
		}
		theirs := measure.Millis(elapsed)
		all = append(all, fmt.Sprintf("%s %.0f", peer.name, theirs.Amount))
		if result.Peer == "" || theirs.Amount < result.Theirs.Amount {
			result = measure.Result{Workload: p.name, Theirs: theirs, Peer: peer.name, Target: 2, Aside: p.other}
		}
	}
	result.Note = strings.Join(all, ", ")
	return result, nil
}

func reportBesideLua(r *measure.Report, results []measure.Result) {
	if len(results) == 0 {
		return
	}
	one := measure.Quantity{Amount: 1, Unit: "ms"}
	mean := measure.Result{Workload: "geometric mean beside C Lua", Ours: one, Theirs: one, Peer: cLua, Target: 1, Aside: true}
	for _, result := range results {
		r.Add(result)
		mean.Ours.Amount *= math.Pow(result.Ours.Amount, 1/float64(len(results)))
		mean.Theirs.Amount *= math.Pow(result.Theirs.Amount, 1/float64(len(results)))
	}
	r.Add(mean)
}
