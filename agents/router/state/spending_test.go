package state

import "testing"

func TestOnlyWhatWasFreeReadsAsFree(t *testing.T) {
	for want, amount := range map[string]Amount{
		"$0.00":         {Tokens: 10},
		"$12.50":        {Tokens: 10, USD: 12.5},
		"$0.1235":       {Tokens: 10, USD: 0.123456},
		"$0.0000034":    {Tokens: 10, USD: 0.00000341},
		"price unknown": {Tokens: 10, Unpriced: 10},

		"$0.00 and 4 tokens of unknown price": {Tokens: 10, Unpriced: 4},
		"$0.12 and 4 tokens of unknown price": {Tokens: 10, USD: 0.12, Unpriced: 4},
	} {
		if got := amount.Cost(); got != want {
			t.Errorf("%+v reads as %q, want %q", amount, got, want)
		}
	}
}
