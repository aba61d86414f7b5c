package lisp

import (
	"fmt"
	"strings"
)

func failArity(lambda *Lambda, argc int) {
	var names []string
	for _, p := range lambda.Params {
		names = append(names, p.Name)
	}
	most := len(names)
	if lambda.Rest != nil {
		names, most = append(names, lambda.Rest.Name, "..."), variadic
	}
	panic(&Error{Proc: lambda.title(), Message: arityMessage(len(lambda.Params), most, strings.Join(names, " "), argc)})
}

func arityMessage(least, most int, params string, argc int) string {
	count, last := fmt.Sprint(least), most
	switch {
	case most == variadic:
		count, last = "at least "+count, least
	case most > least:
		count += fmt.Sprint(" to ", most)
	}
	if count += " argument"; last != 1 {
		count += "s"
	}
	if params != "" {
		count += " (" + params + ")"
	}
	return fmt.Sprintf("expected %s, got %d", count, argc)
}
