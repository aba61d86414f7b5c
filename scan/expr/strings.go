package expr

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/memlisp/memlisp/internal/kernel"
	"github.com/memlisp/memlisp/lisp"
	"github.com/memlisp/memlisp/shard"
)

// present gives r the nils of all operands, and returns the rest of live.
func (r *register) present(live *Mask, args []*Vec) *Mask {
	for _, arg := range args {
		r.Nils = r.nilRoom.union(r.Nils, arg.Nils)
	}
	return r.masks[0].Without(live, r.Nils)
}

func characters(s string) int {
	if kernel.IsASCII(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

func stringLength(r *register, live *Mask, args []*Vec) bool {
	x := args[0].asText()
	if x == nil {
		return false
	}
	out := r.NewInts(shard.Int, args[0].n, 0, int64(len(x.bytes)))
	if places := r.present(live, args); !x.isASCII() {
		for i := range places.All() {
			out[i] = int64(characters(x.at(i)))
		}
		return true
	}
	var longest int64
	for i := range out {
		out[i] = int64(x.ends[i] - x.starts[i])
		longest = max(longest, out[i])
	}
	r.Max = longest
	return true
}

// substring moves the ends of its strings, and leaves their bytes where they are.
func substring(r *register, live *Mask, args []*Vec) bool {
	x, from, to := args[0].asText(), args[1], args[len(args)-1]
	if x == nil || from.Type != shard.Int || to.Type != shard.Int {
		return false
	}
	r.reset(shard.String, from.n)
	r.text, r.has = *x, hasText
	r.text.starts, r.text.ends = sized(&r.startRoom, r.n), sized(&r.endRoom, r.n)
	copy(r.text.starts, x.starts)
	copy(r.text.ends, x.starts)
	firsts, lasts, ascii := from.Ints(), to.Ints(), x.isASCII()
	for i := range r.present(live, args).All() {
		s, first, last := x.at(i), firsts[i], lasts[i]
		if !ascii && !kernel.IsASCII(s) {
			first, last = byteOffset(s, first), byteOffset(s, last)
		}
		if len(args) == 2 {
			last = int64(len(s))
		}
		if first < 0 || first > last || last > int64(len(s)) {
			return false
		}
		r.text.starts[i] += uint32(first)
		r.text.ends[i] += uint32(last)
	}
	return true
}

// byteOffset returns where character n of s starts, or -1 if that is past its end.
func byteOffset(s string, n int64) int64 {
	for at := range s {
		if n--; n == -1 {
			return int64(at)
		}
	}
	if n == 0 {
		return int64(len(s))
	}
	return -1
}

// buildText makes r what write appends for each place where no operand is nil.
func (r *register) buildText(live *Mask, args []*Vec, write func(out []byte, i int) []byte) []byte {
	m := r.machine
	r.reset(shard.String, args[0].n)
	m.inBatch.Start(m.thread)
	out := r.writeText(r.present(live, args), write)
	m.thread.Alloc(len(out))
	m.inBatch.AddAll(m.thread)
	return out
}

// changeCase changes the letters from a on, and leaves strings beyond ASCII to the builtin.
func changeCase(a byte) kernelFunc {
	return func(r *register, live *Mask, args []*Vec) bool {
		x := args[0].asText()
		if x == nil || x.size() > maxText {
			return false
		}
		ascii := x.isASCII()
		kernel.FlipCase(r.buildText(live, args, func(out []byte, i int) []byte {
			if s := x.at(i); ascii || kernel.IsASCII(s) {
				return append(out, s...)
			}
			return append(out, r.callAt(i).Str()...)
		}), a)
		return true
	}
}

// joining is the kernel of a builtin that puts its operands end to end, if they have a type that it takes.
func joining(takesStrings, takesNumbers bool) kernelFunc {
	return func(r *register, live *Mask, args []*Vec) bool {
		const longestNumber = 25
		texts, size := make([]*text, len(args)), 0
		for j, arg := range args {
			if texts[j] = arg.asText(); texts[j] != nil && takesStrings {
				size += texts[j].size()
			} else if size += longestNumber * arg.n; !arg.IsNumber() || !takesNumbers {
				return false
			}
		}
		if size > maxText {
			return false
		}
		r.buildText(live, args, func(out []byte, i int) []byte {
			for j, x := range texts {
				switch {
				case x != nil:
					out = append(out, x.at(i)...)
				case args[j].Type == shard.Int:
					out = strconv.AppendInt(out, args[j].Ints()[i], 10)
				default:
					out = lisp.AppendNumber(out, args[j].At(i), 10)
				}
			}
			return out
		})
		return true
	}
}

// readDigits is string->number for strings that are nothing but a few digits.
func readDigits(r *register, live *Mask, args []*Vec) bool {
	const mostDigits = 18
	x := args[0].asText()
	if x == nil {
		return false
	}
	out := r.NewInts(shard.Int, args[0].n, math.MaxInt64, 0)
	for i := range r.present(live, args).All() {
		s, n := x.at(i), int64(0)
		if s == "" || len(s) > mostDigits {
			return false
		}
		for _, c := range []byte(s) {
			if n = 10*n + int64(c-'0'); c-'0' > 9 {
				return false
			}
		}
		out[i], r.Min, r.Max = n, min(r.Min, n), max(r.Max, n)
	}
	r.Min = min(r.Min, r.Max)
	return true
}
