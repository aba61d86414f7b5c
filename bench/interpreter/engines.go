package interpreter

import (
	"context"

	"github.com/d5/tengo/v2"
	"github.com/d5/tengo/v2/parser"
	"github.com/d5/tengo/v2/stdlib"
	"github.com/dop251/goja"
	lua "github.com/yuin/gopher-lua"
	"go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/memlisp/memlisp"
)

// An engine is an interpreter that a Go program can embed.
type engine struct {
	name     string
	language string
	// run starts an interpreter that has the host function "larger", and runs source in it.
	run func(source string) (script, error)
}

// A script is a program that has run.
type script struct {
	result func() (int64, error)
	score  func(a, b int64) (int64, error) // calls the script's function of that name
}

// Each peer gets its host function through its fastest interface, without reflection.
var goPeers = []engine{
	{"gopher-lua", "lua", runGopherLua},
	{"tengo", "tengo", runTengo},
	{"goja", "javascript", runGoja},
	{"starlark-go", "starlark", runStarlark},
}

func memlispEngine(db *memlisp.DB, typed bool) engine {
	return engine{"memlisp", "scheme", func(source string) (script, error) {
		ctx, in := context.Background(), db.NewInterp()
		if err := in.Define("larger", func(a, b int64) int64 { return max(a, b) }); err != nil {
			return script{}, err
		}
		value, err := in.Eval(ctx, source)
		s := script{
			result: func() (int64, error) { return memlisp.As[int64](value) },
			score: func(a, b int64) (int64, error) {
				v, err := in.Call(ctx, "score", a, b)
				if err != nil {
					return 0, err
				}
				return memlisp.As[int64](v)
			},
		}
		if typed {
			score := in.Func2[int64, int64, int64]("score")
			s.score = func(a, b int64) (int64, error) { return score(ctx, a, b) }
		}
		return s, err
	}}
}

func runGopherLua(source string) (script, error) {
	// table.concat puts all of its pieces on the registry.
	l := lua.NewState(lua.Options{RegistrySize: lua.RegistrySize, RegistryMaxSize: 1 << 20, RegistryGrowStep: 1 << 16})
	l.Register("larger", func(l *lua.LState) int {
		l.Push(max(l.CheckNumber(1), l.CheckNumber(2)))
		return 1
	})
	err := l.DoString(source)
	score := lua.P{Fn: l.GetGlobal("score"), NRet: 1, Protect: true}
	return script{
		result: func() (int64, error) { return l.ToInt64(-1), nil },
		score: func(a, b int64) (int64, error) {
			if err := l.CallByParam(score, lua.LNumber(a), lua.LNumber(b)); err != nil {
				return 0, err
			}
			n := l.ToInt64(-1)
			l.Pop(1)
			return n, nil
		},
	}, err
}

// runTengo drives the compiler and machine itself, because tengo.Compiled makes a new machine for each run.
func runTengo(source string) (script, error) {
	symbols, globals := tengo.NewSymbolTable(), make([]tengo.Object, tengo.GlobalsSize)
	a, b := &globals[symbols.Define("a").Index], &globals[symbols.Define("b").Index]
	*a, *b = &tengo.Int{}, &tengo.Int{}
	globals[symbols.Define("larger").Index] = &tengo.UserFunction{Value: func(args ...tengo.Object) (tengo.Object, error) {
		x, _ := tengo.ToInt64(args[0])
		y, _ := tengo.ToInt64(args[1])
		return &tengo.Int{Value: max(x, y)}, nil
	}}
	file := parser.NewFileSet().AddFile("program", -1, len(source))
	parsed, err := parser.NewParser(file, []byte(source), nil).ParseFile()
	if err != nil {
		return script{}, err
	}
	compiler := tengo.NewCompiler(file, symbols, nil, stdlib.GetModuleMap("text", "json"), nil)
	if err := compiler.Compile(parsed); err != nil {
		return script{}, err
	}
	vm := tengo.NewVM(compiler.Bytecode(), globals, -1)
	symbol, _, _ := symbols.Resolve("result", false)
	result := func() int64 {
		n, _ := tengo.ToInt64(globals[symbol.Index])
		return n
	}
	return script{
		result: func() (int64, error) { return result(), nil },
		score: func(x, y int64) (int64, error) {
			*a, *b = &tengo.Int{Value: x}, &tengo.Int{Value: y}
			err := vm.Run()
			return result(), err
		},
	}, vm.Run()
}

func runGoja(source string) (script, error) {
	vm := goja.New()
	err := vm.Set("larger", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(max(call.Argument(0).ToInteger(), call.Argument(1).ToInteger()))
	})
	if err != nil {
		return script{}, err
	}
	value, err := vm.RunString(source)
	score, _ := goja.AssertFunction(vm.Get("score"))
	return script{
		result: func() (int64, error) { return value.ToInteger(), nil },
		score: func(a, b int64) (int64, error) {
			v, err := score(goja.Undefined(), vm.ToValue(a), vm.ToValue(b))
			if err != nil {
				return 0, err
			}
			return v.ToInteger(), nil
		},
	}, err
}

func runStarlark(source string) (script, error) {
	larger := func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, _ []starlark.Tuple) (starlark.Value, error) {
		return starlark.MakeInt64(max(starlarkInt(args[0]), starlarkInt(args[1]))), nil
	}
	thread := new(starlark.Thread)
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{While: true, Recursion: true}, thread, "program", source,
		starlark.StringDict{"larger": starlark.NewBuiltin("larger", larger), "json": json.Module})
	score := globals["score"]
	return script{
		result: func() (int64, error) { return starlarkInt(globals["result"]), nil },
		score: func(a, b int64) (int64, error) {
			v, err := starlark.Call(thread, score, starlark.Tuple{starlark.MakeInt64(a), starlark.MakeInt64(b)}, nil)
			return starlarkInt(v), err
		},
	}, err
}

func starlarkInt(v starlark.Value) int64 {
	integer, _ := v.(starlark.Int)
	n, _ := integer.Int64()
	return n
}
