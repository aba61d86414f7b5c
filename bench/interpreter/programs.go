package interpreter

import (
	"embed"
	"fmt"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/memlisp/memlisp/bench/measure"
)

//go:embed programs/*.txtar others/*.txtar
var programFiles embed.FS

// callsFromGo is the one program whose loop is in the host.
const callsFromGo, hostCalls = "calls-from-go", 400_000

// A program is one task written in several languages, and its answer.
type program struct {
	name     string
	sections map[string]string // by language, and "answer"
	other    bool              // it is outside the family's means, and may lack a language
	typed    bool              // the host calls memlisp through Func2, and not through Call
}

func loadPrograms() ([]program, error) {
	var programs []program
	for _, folder := range []string{"programs", "others"} {
		entries, err := programFiles.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			text, err := programFiles.ReadFile(path.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			p := program{name: strings.TrimSuffix(entry.Name(), ".txtar"), sections: map[string]string{}, other: folder == "others"}
			for _, section := range txtar.Parse(text).Files {
				p.sections[section.Name] = string(section.Data)
			}
			if programs = append(programs, p); p.name == callsFromGo {
				programs = append(programs, program{name: "typed-" + p.name, sections: p.sections, other: true, typed: true})
			}
		}
	}
	return programs, nil
}

func (p program) loopsInHost() bool { return strings.HasSuffix(p.name, callsFromGo) }

func (p program) check(got int64) error {
	if want := strings.TrimSpace(p.sections["answer"]); strconv.FormatInt(got, 10) != want {
		return fmt.Errorf("got %d, want %s", got, want)
	}
	return nil
}

func (p program) runIn(e engine) (int64, error) {
	s, err := e.run(p.sections[e.language])
	if err != nil {
		return 0, err
	}
	if !p.loopsInHost() {
		return s.result()
	}
	var total int64
	for i := range int64(hostCalls) {
		n, err := s.score(i, 3)
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// timeIn gives the median time from source text to a checked answer.
func (p program) timeIn(c measure.Config, e engine) (time.Duration, error) {
	timing, err := c.Time(func() error {
		got, err := p.runIn(e)
		if err != nil {
			return err
		}
		return p.check(got)
	})
	if err != nil {
		return 0, fmt.Errorf("%s in %s: %w", p.name, e.name, err)
	}
	return timing.Median, nil
}

// luaDriver times its standard input from within, to leave out the start of the process.
const luaDriver = `
larger = math.max
local source, times, answer = io.read("a"), {}
for run = 0, %d do
  local start = os.clock()
  answer = assert(load(source))()
  times[run] = os.clock() - start
end
table.sort(times)
print(answer, times[#times // 2 + 1])`

func (p program) timeInCLua(c measure.Config) (time.Duration, error) {
	command := exec.Command(cLua, "-e", fmt.Sprintf(luaDriver, c.Runs))
	command.Stdin = strings.NewReader(p.sections["lua"])
	out, err := command.CombinedOutput()
	var answer int64
	var seconds float64
	if err == nil {
		_, err = fmt.Sscan(string(out), &answer, &seconds)
	}
	if err == nil {
		err = p.check(answer)
	}
	if err != nil {
		return 0, fmt.Errorf("%s in %s: %w\n%s", p.name, cLua, err, out)
	}
	return time.Duration(seconds * float64(time.Second)), nil
}
