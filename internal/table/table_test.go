package table_test

import (
	"fmt"
	"io"
	"math"
	"os"
	"testing"
	"time"

	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
)

func ExampleOf() {
	type row struct {
		Subject string            `json:"subject"`
		Rate    estimate.Estimate `json:"rate"`
		Wait    time.Duration     `json:"wait"`
		Bias    estimate.Number   `json:"bias"`
		Holds   *bool             `json:"holds"`
	}
	t := table.Of("rates", []row{
		{"=SUM(A1,A2)", estimate.Estimate{Mean: 0.5, Low: 0.25, High: 0.75}, 120 * time.Millisecond, -1234.56, new(true)},
		{"-1", estimate.None(), time.Second, estimate.Number(math.NaN()), nil},
	})
	if err := t.WriteCSV(os.Stdout); err != nil {
		fmt.Println(err)
	}
	fmt.Print(t)
	// Output:
	// subject,rate,rate_low,rate_high,wait,bias,holds
	// "'=SUM(A1,A2)",0.5,0.25,0.75,0.12,-1234.56,true
	// -1,,,,1,,
	// subject      rate              wait  bias     holds
	// =SUM(A1,A2)  0.5 [0.25, 0.75]  0.12  -1234.6  yes
	// -1           –                 1     –        –
}

func TestStreamedRowsDoNotAllocate(t *testing.T) {
	w := table.NewWriter(io.Discard)
	if n := testing.AllocsPerRun(1000, func() {
		w.Text("outcome", "false_alarm")
		w.Int("trial", 123456)
		w.Float("onset", math.Pi)
		w.Bool("cut", true)
		w.End()
	}); n != 0 {
		t.Errorf("a row allocates %g times", n)
	}
}

func TestRowsThatDisagreeOnTheirColumnsAreAnError(t *testing.T) {
	swapped := table.New("swapped")
	swapped.Row().Cell("hits", 1).Cell("misses", 2)
	swapped.Row().Cell("misses", 2).Cell("hits", 1)
	short := table.Stream("short", func(w *table.Writer) error {
		w.Int("hits", 1)
		w.Int("misses", 2)
		w.End()
		w.Int("hits", 1)
		w.End()
		return nil
	})
	for _, broken := range []*table.Table{swapped, short} {
		if broken.WriteCSV(io.Discard) == nil {
			t.Errorf("the table %s was written", broken.Name)
		}
	}
}

func TestAFieldMayHaveTheNameOfItsStruct(t *testing.T) {
	type Level struct {
		Level string `json:"level"`
	}
	type row struct {
		Level
		Run int `json:"run"`
	}
	if got, want := table.Of("", []row{{Level{"large"}, 1}}).String(), "level  run\nlarge  1\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
