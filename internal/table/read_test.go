package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/testassert"
)

const clean = "subject,onset,response_time\nMäus,1.5,2.125\nb,0.25,\n"

// contents reads the three columns of clean from any spelling of it.
func contents(data []byte) (string, error) {
	s, err := Parse("t.csv", data, "subject", "onset", "response_time")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for row := range s.Len() {
		text.WriteString(s.Column("subject").Text(row))
		for _, name := range []string{"onset", "response_time"} {
			c, err := s.Require(name, "add it")
			if err != nil {
				return "", err
			}
			x, err := c.Float(row)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&text, " %g;", x)
		}
	}
	return text.String(), nil
}

func workbook(t *testing.T, sheets ...[][]any) string {
	t.Helper()
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		if _, err := book.NewSheet(name); err != nil {
			t.Fatal(err)
		}
		for j, row := range rows {
			if err := book.SetSheetRow(name, fmt.Sprint("A", j+1), &row); err != nil {
				t.Fatal(err)
			}
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

var cleanSheet = [][]any{{"Pilot"}, {}, {"Subject", "Onset", "Response time"}, {"Mäus", 1.5, 2.125}, {"b", 0.25}}

func TestUntidyFilesReadAsTheCleanOne(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"clean":                            clean,
		"byte-order mark":                  "\ufeff" + clean,
		"CR":                               swap("\n", "\r"),
		"UTF-16, tabs, CRLF":               utf16,
		"decimal commas":                   swap(",", ";", ".", ","),
		"quoted decimal commas":            swap("1.5", `"1,5"`, "2.125", `"2,125"`, "0.25", `"0,25"`),
		"trailing commas":                  swap("\n", ",,\n"),
		"title":                            "\"Pilot\" study; onset, in s, by day, by rig\nsubject,12\n\n" + clean,
		"empty rows":                       swap("\n", "\n\n , ,\n"),
		"header's spelling":                swap("subject", " SUBJECT ", "response_time", "Response Time"),
		"spaces":                           swap(",", " , "),
		"joined files":                     swap("\nb", "\nsubject,onset,response_time\nb"),
		"row names":                        swap("subject", `"",subject`, "Mäus", "1,Mäus", "\nb", "\n2,b"),
		"Windows-1252":                     swap("ä", "\xe4"),
		"joined files, each with its mark": swap("\nb", "\n\ufeffsubject,onset,response_time\nb"),
		"no final line break":              strings.TrimSpace(clean),
		"an unnamed column of notes":       swap("time\n", "time,\n", "125\n", "125,odd\n", "25,\n", "25,,\n"),
		"R's write.table":                  "\"subject\" \"onset\" \"response_time\"\n\"1\" \"Mäus\" 1.5 2.125\n\"4\" \"b\" 0.25 NA\n",
		"R's, with tabs and no quotes":     swap(",", "\t", "Mäus", "1\tMäus", "\nb", "\n2\tb"),
		"R's escaped quotes":               "subject,onset,response_time,note\nMäus,1.5,2.125,\"24\\\" wide, grey\"\nb,0.25,,\"C:\\\"\n",
		"columns aligned by spaces":        "subject  onset  response_time \n   Mäus    1.5    2.125\nb  0.25 NA \n",
		"workbook":                         workbook(t, [][]any{{"notes", "on", "the", "rig"}}, cleanSheet),
	}
	for _, code := range []string{"NaN", "NA", "n/a", ".", "None"} {
		files[code] = swap("0.25,", "0.25,"+code)
	}
	for name, file := range files {
		if got, err := contents([]byte(file)); got != "Mäus 1.5; 2.125;b 0.25; NaN;" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"": "no rows of data",
		"trial,onset,subject\n1,2.5,a,note\n2,3,a,note\n":                "row 2 has 4 cells",
		"onset,subject\n1,5,a\n2,5,a\n7,5,a\n":                           "row 2 has 3 cells",
		"time\tname\tkind\n17\tP1\tOnset\n":                              "(it has time, name, kind)",
		workbook(t, [][]any{{"subject", "onset"}, {"a", 1}}, cleanSheet): `sheets "Sheet2" and "Sheet1"`,
		"onset,subject\n":                   "no rows of data",
		"start,subject\n1,a\n":              `no column "onset" (it has start, subject); add it`,
		"Title\n\n" + clean + "c,3 s,\n":    `row 6, column "onset": "3 s" is not a number`,
		clean + "c,Inf,\n":                  `row 4, column "onset"`,
		clean + "c,1,5,2,5\n":               "row 4 has 5 cells",
		clean + "Total,1.75,2.125\n":        "row 4: \"Total\" looks like a summary",
		clean + "c,1":                       "row 4 has 2 cells",
		"onset\tsubject\n1,234\ta\n":        "decimal mark or a thousands separator",
		"onset,ONSET ,onset\n1,2,3\n":       "more than one column",
		"subject,onset\nM\xe4us,1\n\x00":    "CSV UTF-8",
		"PK\x03\x04 cut short":              "workbook",
		workbook(t, cleanSheet, cleanSheet): `sheets "Sheet1" and "Sheet2"`,
	} {
		if _, err := contents([]byte(file)); !input.IsError(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want an input error with %q", file, err, want)
		}
	}
}

func TestOtherCellsTellThousandsFromDecimals(t *testing.T) {
	for file, want := range map[string]float64{
		"x;y\n1.234;a\n0,5;b\n":     1234,
		"x;y\n1.234;a\n0.5;b\n":     1.234,
		"x;y\n1.234;0,5\n":          1234,
		"x;y\n1,234;a\n":            1.234,
		"x;y\n1.234,5;a\n":          1234.5,
		"x;y\n1 234,5;a\n":          1234.5,
		"x,y\n\"1,234\",a\n0.5,b\n": 1234,
		"x,y\n\"1,234,567\",a\n":    1234567,
		"x,y\n−2,a\n":               -2,
	} {
		s, err := Parse("t", []byte(file), "x", "y")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.Column("x").Float(0); got != want {
			t.Errorf("%q: got %g, %v; want %g", file, got, err, want)
		}
	}
}

// column returns the cells of the column x.
func column(t *testing.T, file string) *Column {
	t.Helper()
	s, err := Parse("t", []byte(file), "x", "y")
	if err != nil {
		t.Fatalf("%.80q: %v", file, err)
	}
	return s.Column("x")
}

func rawCells(c *Column) (cells []string) {
	for row := range c.sheet.Len() {
		cells = append(cells, c.Raw(row))
	}
	return cells
}

func TestALateAccentIsReadInEitherEncoding(t *testing.T) {
	for _, last := range []string{"2 µl ‰", "2 \xb5l \x89"} {
		if got := column(t, "x,y\n"+strings.Repeat("plain,1\n", 9000)+last+",1\n").Raw(9000); got != "2 µl ‰" {
			t.Errorf("%q reads as %q", last, got)
		}
	}
}

func TestStrayQuotesLoseNoRow(t *testing.T) {
	for _, cells := range [][]string{
		{`"`, "ok", "ok", `"`, "ok"}, {`"`, `"`}, {`"Hello`, ".", `there"`}, {`24" monitor`, `19"`}, {`"Go" cue`, `"`, "a", `""x`},
	} {
		for _, layout := range []string{"y\tx\n|7\t%s\n", "x\ty\r\n|%s\t7\r\n", "y,x,z\n|7,%s,a\n", "y\tx\tz\n|7\t%[1]s\t%[1]s\n"} {
			file, row, _ := strings.Cut(layout, "|")
			for _, cell := range cells {
				file += fmt.Sprintf(row, cell)
			}
			if got := rawCells(column(t, file)); !slices.Equal(got, cells) {
				t.Errorf("%q reads as %q", file, got)
			}
		}
	}
}

func TestQuotedCellsReadAsEncodingCSVWroteThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator")
		cell := rapid.StringMatching(`["a-c][a-c,;\t"\n ]{0,8}["a-c]`)
		rows := append([][]string{{"x", "y", "z"}}, rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 5).Draw(t, "rows")...)
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		s, err := Parse("t", file.Bytes(), "x", "y", "z")
		if err != nil {
			t.Fatal(err)
		}
		line := 2
		for i, row := range rows[1:] {
			if got := []string{s.cell(i, 0), s.cell(i, 1), s.cell(i, 2)}; !slices.Equal(got, row) || s.Line(i) != line {
				t.Fatalf("line %d of %q reads as %q, on line %d", line, &file, got, s.Line(i))
			}
			line += 1 + strings.Count(strings.Join(row, ""), "\n")
		}
	})
}

func TestTheUnitAndTheSizesTellThousandsFromDecimals(t *testing.T) {
	for _, test := range []struct {
		cells string
		unit  time.Duration
		want  float64
	}{
		{"4.200 1.100 700", time.Millisecond, 4200},
		{"4.213 1.107", time.Millisecond, 4213},
		{"4,213 1,107", time.Millisecond, 4213},
		{"312.400 1.100 700", time.Millisecond, 312400},
		{"4.200 1.100.000", time.Second, 4200},
		{"1.024 640", 0, 1024},
		{"4.200 1.100 14 999", time.Second, 4.2},
		{"4,200 1,100", time.Second, 4.2},
		{"4.200 1.100 999", 0, 4.2},
		{"523.125 97.500", time.Millisecond, 523.125},
		{"523.125 700", time.Millisecond, 523.125},
	} {
		c := column(t, "x;y\n"+strings.ReplaceAll(test.cells, " ", ";a\n")+";a\n")
		if got, err := c.WithUnit(test.unit).Float(0); got != test.want {
			t.Errorf("%+v: got %g, %v", test, got, err)
		}
	}
}

func TestClockTimesCarryTheirOwnUnit(t *testing.T) {
	for cell, seconds := range map[string]float64{
		"0:00:01.5": 1.5, "01:02:03": 3723, "2:03.25": 123.25, "0 days 00:00:02.500000": 2.5, "-1 days +23:59:59.5": -0.5,
		"-00:00:02": -2, "1970-01-02T00:00:01.5": 86401.5, "1970-01-01 01:00:03+01:00": 3,
	} {
		c := column(t, "x\ty\n"+cell+"\t1\n")
		if got, err := c.WithUnit(time.Millisecond).Float(0); got != 1000*seconds {
			t.Errorf("%s is %g ms, %v", cell, got, err)
		}
		_, err := c.Float(0)
		testassert.Refusal(t, err, "not a number")
	}
	_, err := column(t, "x\n1:30\n").WithUnit(time.Second).Float(0)
	testassert.Refusal(t, err, "not a number")
}

func TestListsAndDeclaredCodes(t *testing.T) {
	for want, cells := range map[string][]string{
		"[2.5 3]": {
			"[2.5, 3]", "[2.5 3. ]", "['2.5', '3']", "c(2.5, 3)", "[2.5;3]", "[2,5;3]", "(2.5, 3.0)", "[[2.5], [3]]", "[2.5, nan, -1, 3]",
			"[np.float64(2.5), np.float64(3.0)]", "array([2.5, 3. ], dtype=float32)",
		},
		"[2.5]": {"2.5", "[2.5]", "(2.5,)"},
		"[]":    {"", "[]", "numeric(0)", "[None]", "Inf", "--", "-1.00"},
	} {
		for _, cell := range cells {
			got, err := column(t, "x\ty\n"+cell+"\t1\n").WithMissing("inf", "--", "-1").Floats(nil, 0)
			if fmt.Sprint(got) != want || err != nil {
				t.Errorf("%s reads as %v, %v", cell, got, err)
			}
		}
	}
	times, err := column(t, "x\ty\n[0:00:02.5, -0:00:00.25, 40]\t1\n").WithUnit(time.Millisecond).Floats(nil, 0)
	if !slices.Equal(times, []float64{2500, -250, 40}) || err != nil {
		t.Errorf("a list of clock times reads as %v, %v", times, err)
	}
	for cell, want := range map[string]string{"[1 2 ... 9]": "shortened", "['space']": "not a number", "[1, 2": "not a number", "(2.5)": "not a number"} {
		_, err := column(t, "x\ty\n"+cell+"\t1\n").Floats(nil, 0)
		testassert.Refusal(t, err, want)
	}
}

func TestWholeNumbersAndTruthValues(t *testing.T) {
	s, err := Parse("t", []byte("n,ok\n3.0,TRUE\n2.5,0\n,maybe\n"), "n", "ok")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for row := range s.Len() {
		n, errN := s.Column("n").Int(row)
		ok, errOK := s.Column("ok").Bool(row)
		got = append(got, fmt.Sprint(n, errN != nil, ok, errOK != nil))
	}
	if want := []string{"3 false true false", "0 true false false", "0 true false true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if x, err := s.Column("absent").Float(0); !math.IsNaN(x) || err != nil {
		t.Errorf("an absent column gives %g, %v", x, err)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, x := rapid.StringMatching(`[-=@+a"][a-z,;"\n ]*z`).Draw(t, "text"), rapid.Float64().Draw(t, "x")
		var file bytes.Buffer
		out := New("t")
		out.Row().Cell("text", text).Cell("x", x)
		if err := out.WriteCSV(&file); err != nil {
			t.Fatal(err)
		}
		s, err := Parse("t", file.Bytes(), "text", "x")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.Column("x").Float(0); got != x || s.Column("text").Text(0) != text {
			t.Fatalf("read %q, %g, %v from %q", s.Column("text").Text(0), got, err, &file)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte("\"subject\" \"onset\"\n\"1\" \"a\nb\" 2\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := contents(data); err != nil && !input.IsError(err) {
			t.Errorf("%v is not an input error", err)
		}
	})
}

// BenchmarkRead reads one session of 415 trials; 2,000 of them make 830,000 rows.
func BenchmarkRead(b *testing.B) {
	file := []byte("reward,outcome,onset,pupil,speed,response\n" + strings.Repeat("1,0,2.76,0.362059638724098,0.000228145710236021,3.7616238\n", 415))
	for b.Loop() {
		s, err := Parse("t", file, "onset", "response", "outcome", "subject")
		if err != nil {
			b.Fatal(err)
		}
		for _, c := range []*Column{s.Column("onset"), s.Column("response"), s.Column("outcome")} {
			for row := range s.Len() {
				if _, err := c.Float(row); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}
