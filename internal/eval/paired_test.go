package eval

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"callyard.dev/callyard/contracts/api"
	"callyard.dev/callyard/internal/jsonx"
)

// The values are those of contingencytables, the R package to Fagerland, Lydersen and Laake's Statistical Analysis of Contingency Tables.
func TestThePairedIntervalHasThePublishedValues(t *testing.T) {
	for table, want := range map[[4]float64][]float64{
		{59, 6, 16, 80}: {-0.1186, -0.0046},
		{80, 16, 6, 59}: {0.0046, 0.1186},
		{1, 1, 7, 12}:   {-0.5069, -0.0256},
	} {
		low, high := newcombe(table[0], table[1], table[2], table[3])
		assert.InDeltaSlice(t, want, []float64{low, high}, 0.00005, table)
	}
}

func TestThePairedIntervalHoldsItsDifferenceInAnyTable(t *testing.T) {
	for i := 1; i < 5*5*5*5; i++ {
		a, b, c, d := float64(i%5), float64(i/5%5), float64(i/25%5), float64(i/125)
		low, high := newcombe(a, b, c, d)
		assert.IsNonDecreasing(t, []float64{-1.000001, low, (b - c) / (a + b + c + d), high, 1.000001})
		assert.Less(t, low, high)
	}
}

func bothSides() (bare, callyard *Report) {
	bare = reportOf("m", Trial{Requests: 1, Usage: api.Usage{InputTokens: 100, OutputTokens: 10}}, "a:P", "b:P", "c:F", "d:F", "e:F", "down:E", "gone:P")
	callyard = reportOf("m", Trial{Requests: 2, Usage: api.Usage{InputTokens: 250, OutputTokens: 20}}, "a:PP", "b:FF", "c:PE", "d:PF", "e:FF", "down:P")
	bare.Models[0].Bare = true
	for i, file := range []string{"in/x", "in/x", "in/y", "in/y", "in/y", "in/y"} {
		callyard.Models[0].Cases[i].File = file
	}
	return bare, callyard
}

func TestCasesArePairedAndCountOnceHoweverOftenTheyRan(t *testing.T) {
	bare, callyard := bothSides()
	paired := Differences(bare, callyard)[0].Paired
	assert.Equal(t, [][][]string{{
		{"paired: m", "all", "x", "y"},
		{"cases", "5", "2", "3"},
		{"left unpaired", "2", "0", "1"},
		{"passed bare", "2 (40.0%)", "2 (100.0%)", "0 (0.0%)"},
		{"passed through Callyard", "2.5 (50.0%)", "1 (50.0%)", "1.5 (50.0%)"},
		{"both right", "1", "1", "0"},
		{"only bare", "1", "1", "0"},
		{"only through Callyard", "1.5", "0", "1.5"},
		{"neither", "1.5", "0", "1.5"},
		{"difference", "+10.0 points", "-50.0 points", "+50.0 points"},
		{"95% interval", "-39.5 to +53.4", "-90.5 to +27.3", "-17.5 to +87.5"},
		{"requests a case", "1.00 → 2.00", "1.00 → 2.00", "1.00 → 2.00"},
		{"input tokens a case", "100 → 250", "100 → 250", "100 → 250"},
		{"output tokens a case", "10 → 20", "10 → 20", "10 → 20"},
	}}, PairedCells(paired))
	assert.Equal(t, paired, Differences(callyard, bare)[0].Paired, "either may be the baseline")
	assert.Empty(t, Differences(callyard, callyard)[0].Paired)

	callyard.Compare(&Baseline{report: *bare})
	stored, err := ParseReport(jsonx.Must(callyard))
	require.NoError(t, err)
	assert.Equal(t, paired, stored.Paired)
}

func TestAReportWithBothSidesIsJudgedByTheOneThroughCallyard(t *testing.T) {
	report := reportOf("m", Trial{}, "a:F")
	report.Models[0].Bare = true
	require.Error(t, report.Err())

	report.Models = append(report.Models, reportOf("m", Trial{}, "a:P").Models...)
	report, err := ParseReport(jsonx.Must(report))
	require.NoError(t, err)
	require.NoError(t, report.Err())
	assert.NotContains(t, report.JUnit(), "<failure")
	assert.Regexp(t, `(?s)FAILED  a \[m, bare\].*model +m, bare +m\n.*difference +\+100.0 points`, report.Table())
	assert.Equal(t, 1, Regressions(Differences(report, reportOf("other", Trial{}, "a:F"))...))
}
