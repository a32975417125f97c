package report

import (
	"embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
)

//go:embed page.html style.css
var assets embed.FS

// Style returns the style sheet of heed's pages.
func Style() []byte {
	style, _ := assets.ReadFile("style.css") // it is embedded
	return style
}

// page is what page.html draws on.
type page struct {
	Report
	Run      Run
	drawings map[string]*drawing // by the figure's name
}

// A drawing is a figure as SVG: whole for its file, and in parts that each fit a printed page.
type drawing struct {
	plot  figure.Figure
	whole []byte
	Parts []drawnPart
}

// A drawnPart has its panels side by side, and stacked if that is too wide for a phone.
type drawnPart struct{ SVG, Stacked template.HTML } // figure escapes its text

func (d *drawing) draw() {
	d.whole = d.plot.SVG()
	pages := d.plot.Pages()
	for _, page := range pages {
		part := drawnPart{SVG: template.HTML(d.whole)}
		if len(pages) > 1 {
			part.SVG = template.HTML(page.SVG())
		}
		if stacked, differs := page.Stacked(); differs {
			part.Stacked = template.HTML(stacked.SVG())
		}
		d.Parts = append(d.Parts, part)
	}
}

func (d *drawing) write(w io.Writer) error {
	_, err := w.Write(d.whole)
	return err
}

func (p page) write(w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"kind":     Block.template,
		"prose":    prose,
		"style":    func() template.CSS { return template.CSS(Style()) },
		"drawing":  func(name string) *drawing { return p.drawings[name] },
		"shown":    shown,
		"sentence": func(text string) string { return strings.TrimSuffix(text, ".") + "." },
	}).ParseFS(assets, "page.html")
	if err != nil {
		return err
	}
	return t.Execute(w, p)
}

// prose escapes text, and sets what stands between backticks as code.
func prose(text any) template.HTML {
	parts := strings.Split(template.HTMLEscaper(text), "`")
	var html strings.Builder
	for i, part := range parts {
		switch {
		case i%2 == 0:
			html.WriteString(part)
		case i == len(parts)-1:
			html.WriteString("`" + part)
		default:
			html.WriteString("<code>" + part + "</code>")
		}
	}
	return template.HTML(html.String())
}

// Methods joins the sections' methods.
func (p page) Methods() string {
	var sentences []string
	for _, s := range p.Sections {
		if s.Methods != "" && !slices.Contains(sentences, s.Methods) {
			sentences = append(sentences, s.Methods)
		}
	}
	return strings.Join(strings.Fields(strings.Join(sentences, " ")), " ")
}

// Citations returns the sections' citations in alphabetical order.
func (p page) Citations() (all []Citation) {
	for _, s := range p.Sections {
		all = append(all, s.Citations...)
	}
	slices.SortFunc(all, func(a, b Citation) int { return strings.Compare(a.Text, b.Text) })
	return slices.Compact(all)
}

// Long reports whether the page needs a list of contents.
func (p page) Long() bool { return len(p.Sections) > 5 }
