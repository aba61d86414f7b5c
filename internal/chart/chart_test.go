package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/memlisp/memlisp/internal/grid"
)

func TestBarsText(t *testing.T) {
	bars := Bars{"profit", []string{"west", "東", "north", "x"}, []float64{30, 12.5, -10, math.NaN()}}
	want := `profit
west     30     ████████████
東     12.5     █████
north   -10 ████
x       nil
`
	if got := bars.Text(grid.Screen{Width: 28}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestEmptyChartsSaySo(t *testing.T) {
	for _, c := range []Chart{Bars{Title: "t"}, Histogram("t", nil), Line{Title: "t", X: []float64{1}, Y: []float64{math.NaN()}}} {
		if got := c.Text(grid.Screen{}); got != "t\nno values to draw\n" || !strings.Contains(svgOf(c), ">no values to draw<") {
			t.Errorf("got %q and %s", got, svgOf(c))
		}
	}
}

func TestHistogramPutsEdgesInTheUpperBin(t *testing.T) {
	got := Histogram("", []float64{0, 0.3, 0.6, 0.7, 1.2, math.NaN()})
	for _, label := range []string{"0 to 0.1", "0.3 to 0.4", "0.6 to 0.7", "0.7 to 0.8", "1.2 to 1.3"} {
		if i := slices.Index(got.Labels, label); i < 0 || got.Values[i] != 1 {
			t.Errorf("%s should hold one value: %v", label, got)
		}
	}
	if got := Histogram("", []float64{1, 3, 3}); !slices.Equal(got.Labels, []string{"1", "2", "3"}) {
		t.Errorf("small integers should have a bin each: %v", got)
	}
}

func TestLineKeepsOneSpikeAmongManyPoints(t *testing.T) {
	line := Line{X: make([]float64, 100_000), Y: make([]float64, 100_000), FormatX: Number}
	for i := range line.X {
		line.X[i] = float64(i)
	}
	line.Y[54_321] = 9
	top := strings.Split(line.Text(grid.Screen{Width: 40}), "\n")[1]
	if !strings.HasPrefix(top, "9 │") || strings.HasSuffix(top, "│") {
		t.Errorf("top row is %q", top)
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.MaxFloat64, -math.MaxFloat64, 5e-324, 0}))
	rapid.Check(t, func(t *rapid.T) {
		ys := rapid.SliceOfN(number, 0, 8).Draw(t, "ys")
		xs := rapid.SliceOfN(number, len(ys), len(ys)).Draw(t, "xs")
		histogram := Histogram("h", ys)
		counted := 0.0
		for _, n := range histogram.Values {
			counted += n
		}
		if want := len(slices.DeleteFunc(slices.Clone(ys), func(y float64) bool { return !finite(y) })); int(counted) != want {
			t.Fatalf("the histogram holds %v of %d values", counted, want)
		}
		charts := []Chart{histogram, Bars{"b", make([]string, len(ys)), ys}, Line{"l", xs, ys, Number}}
		for _, c := range charts {
			for line := range strings.Lines(c.Text(grid.Screen{Width: 40})) {
				if grid.Width(line) > 40 {
					t.Fatalf("too wide: %q", line)
				}
			}
		}
		if svg := svgOf(charts...); strings.Contains(svg, "NaN") {
			t.Fatal(svg)
		}
	})
}

func TestTextStaysText(t *testing.T) {
	bars := Bars{"</text><script>", []string{"a&b\x1b[2J\xff\uffff"}, []float64{1}}
	var document struct {
		Texts []string `xml:"text"`
	}
	if err := xml.Unmarshal([]byte(svgOf(bars)), &document); err != nil {
		t.Fatal(err)
	}
	if want := []string{"</text><script>", `a&b\x1b[2J\xff\uffff`, "1"}; !slices.Equal(document.Texts, want) {
		t.Errorf("got %q, want %q", document.Texts, want)
	}
	if got := bars.Text(grid.Screen{}); strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}

func svgOf(charts ...Chart) string {
	var page Page
	for _, c := range charts {
		page.Add(c)
	}
	return page.SVG()
}
