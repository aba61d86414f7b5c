package calendar

// Text is what the parsers read.
type Text interface{ ~string | ~[]byte }

const dateLength = len("2024-03-01")

// ParseDate reads exactly YYYY-MM-DD.
func ParseDate[T Text](s T) (Date, bool) {
	if len(s) != dateLength || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	century, year := twoDigits(s, 0), twoDigits(s, 2)
	if century|year < 0 {
		return 0, false
	}
	return NewDate(century*100+year, twoDigits(s, 5), twoDigits(s, 8))
}

// ParseTimestamp reads a date, T or a space, HH:MM, optional :SS and fraction,
// and an optional zone (Z, +01, +0100 or +01:00; UTC if there is none). It
// refuses a bare date, and a fraction that a microsecond cannot hold.
func ParseTimestamp[T Text](s T) (Timestamp, bool) {
	const shortest = len("2024-03-01T09:30")
	if len(s) < shortest || (s[10] != 'T' && s[10] != ' ' && s[10] != 't') || s[13] != ':' {
		return 0, false
	}
	day, ok := ParseDate(s[:dateLength])
	hour, minute := twoDigits(s, 11), twoDigits(s, 14)
	if !ok || uint(hour) > 23 || uint(minute) > 59 {
		return 0, false
	}
	micros := int64(hour)*Hour + int64(minute)*Minute
	s = s[shortest:]
	if len(s) >= len(":00") && s[0] == ':' {
		second := twoDigits(s, 1)
		fraction, n := readFraction(s[3:])
		if uint(second) > 59 {
			return 0, false
		}
		micros += int64(second)*Second + fraction
		s = s[3+n:]
	}
	offset, ok := ParseOffset(s)
	t := day.Timestamp() + Timestamp(micros-offset)
	return t, ok && t.Valid()
}

// ParseOffset reads Z, +01, +0100, +01:00 or nothing, and returns the
// microseconds by which that zone is ahead of UTC.
func ParseOffset[T Text](s T) (int64, bool) {
	minute := 0
	switch len(s) {
	case 0:
		return 0, true
	case len("Z"):
		return 0, s[0] == 'Z' || s[0] == 'z'
	case len("+01"):
	case len("+0100"):
		minute = twoDigits(s, 3)
	case len("+01:00"):
		if s[3] != ':' {
			return 0, false
		}
		minute = twoDigits(s, 4)
	default:
		return 0, false
	}
	hour := twoDigits(s, 1)
	offset := int64(hour)*Hour + int64(minute)*Minute
	if s[0] == '-' {
		offset = -offset
	}
	return offset, (s[0] == '+' || s[0] == '-') && uint(hour) <= 23 && uint(minute) <= 59
}

// durationParts lists the parts of an ISO duration in the order that they must have.
var durationParts = [...]struct {
	afterT bool
	letter byte
	unit   Duration
}{
	{false, 'Y', Duration{Months: 12}},
	{false, 'M', Duration{Months: 1}},
	{false, 'W', Duration{Micros: Week}},
	{false, 'D', Duration{Micros: Day}},
	{true, 'H', Duration{Micros: Hour}},
	{true, 'M', Duration{Micros: Minute}},
	{true, 'S', Duration{Micros: Second}},
}

// ParseDuration reads an ISO duration such as P1Y2M3W4DT5H6M7.8S. The whole, or
// any part, may have a minus sign. Only the seconds may have a fraction.
func ParseDuration[T Text](s T) (Duration, bool) {
	sign, s := readSign(s)
	if len(s) < len("P0D") || s[0] != 'P' || s[len(s)-1] == 'T' {
		return Duration{}, false
	}
	s = s[1:]
	var total Duration
	afterT := false
	for _, part := range durationParts {
		if part.afterT && !afterT && len(s) > 0 && s[0] == 'T' {
			afterT, s = true, s[1:]
		}
		partSign, rest := readSign(s)
		count, n := readCount(rest)
		var fraction int64
		if part.letter == 'S' && n > 0 {
			var decimals int
			fraction, decimals = readFraction(rest[n:])
			n += decimals
		}
		if part.afterT != afterT || n == 0 || n == len(rest) || rest[n] != part.letter {
			continue
		}
		s = rest[n+1:]
		length, fits := part.unit.Mul(sign * partSign * count)
		length, fractionFits := length.Add(Duration{Micros: sign * partSign * fraction})
		var totalFits bool
		if total, totalFits = total.Add(length); !fits || !fractionFits || !totalFits {
			return Duration{}, false
		}
	}
	return total, len(s) == 0
}

// twoDigits returns the number at s[i:i+2], or -1.
func twoDigits[T Text](s T, i int) int {
	tens, ones := s[i]-'0', s[i+1]-'0'
	if tens > 9 || ones > 9 {
		return -1
	}
	return int(tens)*10 + int(ones)
}

func readSign[T Text](s T) (int64, T) {
	if len(s) > 0 && s[0] == '-' {
		return -1, s[1:]
	}
	return 1, s
}

// readCount reads as many leading digits as cannot overflow.
func readCount[T Text](s T) (count int64, n int) {
	const mostDigits = 18
	for ; n < min(len(s), mostDigits) && s[n]-'0' <= 9; n++ {
		count = count*10 + int64(s[n]-'0')
	}
	return count, n
}

// readFraction reads a point and decimals as microseconds. It stops before a
// digit that would be lost, which makes its caller refuse the text.
func readFraction[T Text](s T) (micros int64, n int) {
	if len(s) < len(".0") || s[0] != '.' || s[1]-'0' > 9 {
		return 0, 0
	}
	n = 1
	for scale := int64(Second / 10); n < len(s) && s[n]-'0' <= 9 && (scale > 0 || s[n] == '0'); scale /= 10 {
		micros += int64(s[n]-'0') * scale
		n++
	}
	return micros, n
}
