package library

import (
	"slices"
	"strings"
	"time"

	"github.com/memlisp/memlisp/lisp"
)

var processStart = time.Now()

var process = []lisp.Builtin{
	{Name: "command-line", Doc: "Returns the name of the script and its arguments, as a list of strings.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, _ []lisp.Value) lisp.Value {
			var words listBuilder
			for _, word := range t.Config().Args {
				words.add(t, lisp.String(word))
			}
			return words.list()
		}},
	{Name: "get-environment-variable", Params: "name", Effects: lisp.Shared,
		Doc: "Returns the value of an environment variable, or #f if the host has lent none of that name.",
		Fn1: func(t *lisp.Thread, name lisp.Value) lisp.Value {
			prefix := name.AsString() + "="
			for _, variable := range slices.Backward(t.Config().Environ) {
				if value, ok := strings.CutPrefix(variable, prefix); ok {
					return lisp.String(value)
				}
			}
			return lisp.False
		}},
	{Name: "get-environment-variables", Effects: lisp.Shared,
		Doc: "Returns the environment variables that the host has lent, as a list of (name . value).",
		Fn: func(t *lisp.Thread, _ []lisp.Value) lisp.Value {
			var variables listBuilder
			for _, variable := range t.Config().Environ {
				name, value, _ := strings.Cut(variable, "=")
				variables.add(t, t.Cons(lisp.String(name), lisp.String(value)))
			}
			return variables.list()
		}},
	{Name: "exit", Params: "[status]", Effects: lisp.Shared,
		Doc: "Leaves each dynamic-wind and ends the program, if the host allows it. The status is an integer, #t for 0 or #f for 1.",
		Fn:  func(t *lisp.Thread, args []lisp.Value) lisp.Value { panic(exitWith(t, args, false)) }},
	{Name: "emergency-exit", Params: "[status]", Doc: "Is exit, but leaves no dynamic-wind.", Effects: lisp.Shared,
		Fn: func(t *lisp.Thread, args []lisp.Value) lisp.Value { panic(exitWith(t, args, true)) }},

	{Name: "current-second", Doc: "Returns the seconds since the start of 1970 in UTC, as a float.", Effects: lisp.Clock,
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value { return lisp.Float(float64(time.Now().UnixMicro()) / 1e6) }},
	{Name: "current-jiffy", Doc: "Returns a count of microseconds that never goes back, for timing.", Effects: lisp.Clock,
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value { return lisp.Int(time.Since(processStart).Microseconds()) }},
	{Name: "jiffies-per-second", Doc: "Returns 1000000, the rate of current-jiffy.",
		Fn: func(*lisp.Thread, []lisp.Value) lisp.Value { return lisp.Int(1e6) }},
}

func exitWith(t *lisp.Thread, args []lisp.Value, emergency bool) *lisp.Error {
	if !t.Config().AllowExit {
		return lisp.Errorf("the host does not allow a script to exit")
	}
	exit := &lisp.ExitError{Emergency: emergency}
	if status := lisp.Optional(args, 0, lisp.True); status.IsInt() {
		exit.Code = int(status.Int())
	} else if !status.Truthy() {
		exit.Code = 1
	}
	return lisp.Errorf("%w", exit)
}
