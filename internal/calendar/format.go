package calendar

import "strconv"

// Append appends a valid date as 2024-03-01.
func (d Date) Append(b []byte) []byte {
	year, month, day := d.Civil()
	b = appendTwo(appendTwo(b, year/100), year%100)
	b = appendTwo(append(b, '-'), month)
	return appendTwo(append(b, '-'), day)
}

// Append appends a valid timestamp as 2024-03-01T09:30:00Z, with a fraction of
// a second if it has one.
func (t Timestamp) Append(b []byte) []byte {
	hour, minute, second := t.Clock()
	b = appendTwo(append(t.Date().Append(b), 'T'), hour)
	b = appendTwo(append(b, ':'), minute)
	b = appendTwo(append(b, ':'), second)
	return append(appendFraction(b, uint64(t.TimeOfDay()%Second)), 'Z')
}

// Append appends d in ISO form, such as P1Y2M, P21D, PT5M or -PT1.5S. Where
// months and microseconds differ in sign, each negative part has its own: P1M-3D.
func (d Duration) Append(b []byte) []byte {
	if d == (Duration{}) {
		return append(b, "PT0S"...)
	}
	monthSign, microSign := "", ""
	switch {
	case d.Months <= 0 && d.Micros <= 0:
		b = append(b, '-')
	case d.Months < 0:
		monthSign = "-"
	case d.Micros < 0:
		microSign = "-"
	}
	months, micros := magnitude(int64(d.Months)), magnitude(d.Micros)
	b = appendPart(append(b, 'P'), monthSign, months/12, 'Y')
	b = appendPart(b, monthSign, months%12, 'M')
	b = appendPart(b, microSign, micros/Day, 'D')
	if micros%Day == 0 {
		return b
	}
	b = appendPart(append(b, 'T'), microSign, micros%Day/Hour, 'H')
	b = appendPart(b, microSign, micros%Hour/Minute, 'M')
	if micros%Minute == 0 {
		return b
	}
	b = strconv.AppendUint(append(b, microSign...), micros%Minute/Second, 10)
	return append(appendFraction(b, micros%Second), 'S')
}

func (d Date) String() string      { return string(d.Append(make([]byte, 0, 16))) }
func (t Timestamp) String() string { return string(t.Append(make([]byte, 0, 32))) }
func (d Duration) String() string  { return string(d.Append(make([]byte, 0, 32))) }

func appendTwo(b []byte, n int) []byte { return append(b, byte('0'+n/10), byte('0'+n%10)) }

func appendPart(b []byte, sign string, n uint64, unit byte) []byte {
	if n == 0 {
		return b
	}
	return append(strconv.AppendUint(append(b, sign...), n, 10), unit)
}

// appendFraction appends the decimals of a second, without trailing zeros.
func appendFraction(b []byte, micros uint64) []byte {
	if micros != 0 {
		b = append(b, '.')
	}
	for ; micros != 0; micros = micros % (Second / 10) * 10 {
		b = append(b, byte('0'+micros/(Second/10)))
	}
	return b
}
