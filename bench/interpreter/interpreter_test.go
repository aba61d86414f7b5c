package interpreter

import (
	"testing"

	"github.com/memlisp/memlisp"
)

// The peers' answers are checked whenever they are timed.
func TestProgramsGiveTheirAnswers(t *testing.T) {
	programs, err := loadPrograms()
	if err != nil {
		t.Fatal(err)
	}
	db, err := memlisp.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for _, p := range programs {
		got, err := p.runIn(memlispEngine(db, p.typed))
		if err == nil {
			err = p.check(got)
		}
		if err != nil {
			t.Errorf("%s: %v", p.name, err)
		}
	}
}
