package persist

const bankVariable = "MEMLISP_TEST_BANK"

func runBank(string) {}
