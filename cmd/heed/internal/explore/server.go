// Package explore serves a page on which sliders redraw the reports' figures.
package explore

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/input"
)

//go:embed page.html explore.css explore.js
var assets embed.FS

var pages = template.Must(template.New("page.html").Funcs(template.FuncMap{"svg": svg}).ParseFS(assets, "page.html"))

// svg draws each panel as a figure of its own, so that the page can rearrange them on a narrow screen.
func svg(plot Plot) template.HTML {
	return template.HTML(figure.Figure{Panels: []figure.Panel{plot.Panel}, Width: 320, Height: cmp.Or(plot.Height, 185)}.SVG()) // figure escapes its text
}

// A View is one tab of the page.
type View struct {
	Name, Title, Question string
	Introduction, Try     string // what the model is, and how to see its effects
	Waiting               string // shown until the first frame is ready
	Menus                 []Menu
	Sliders               []Slider
	Activity              func() string // if set, says what heed is doing while a frame is slow to come
	Draw                  func(ctx context.Context, v Values) (Frame, error)
}

// A Slider sets one number. It is named after the flag that does the same.
type Slider struct {
	Flag, Label, Unit     string
	Min, Max, Step, Start float64
	Meaning               string
}

// A Menu is a slider over the indexes of some choices, shown as a list of them.
type Menu struct {
	Slider
	Choices []string
}

func newMenu(flag, label string, choices []string, start int, meaning string) Menu {
	choices = slices.Clone(choices)
	for i, choice := range choices { // the page's address knows a choice by its name alone
		for n := 2; slices.Contains(choices[:i], choices[i]); n++ {
			choices[i] = fmt.Sprintf("%s (%d)", choice, n)
		}
	}
	return Menu{Slider{flag, label, "", 0, float64(len(choices) - 1), 1, float64(start), meaning}, choices}
}

// Chosen reports whether the menu opens on a choice.
func (m Menu) Chosen(index int) bool { return float64(index) == m.Start }

// Controls returns the view's menus and sliders alike.
func (v View) Controls() []Slider {
	return append(figure.Map(v.Menus, func(m Menu) Slider { return m.Slider }), v.Sliders...)
}

// Values are the positions of a view's controls, by flag.
type Values map[string]float64

// A Frame is what a view shows at some values.
type Frame struct {
	Notice   string // why there is little or nothing to show
	Readouts []Readout
	Plots    []Plot
	Commands []Command // that reproduce it
}

// A Plot is a panel with a sentence or two on how to read it.
type Plot struct {
	figure.Panel
	Caption string
	Height  float64 // in points; 0 is the usual
	// Clickable lets a click on the panel's picture set the sliders x and y, to percentages of its width and height.
	Clickable bool
}

func newPlot(title string, panel figure.Panel, caption string) Plot {
	panel.Title = title
	return Plot{Panel: panel, Caption: caption}
}

// A Readout is a number shown above the figures.
type Readout struct{ Label, Value string }

// Parts returns the lines of the value: the number, and perhaps its interval.
func (r Readout) Parts() []string { return strings.Split(r.Value, "\n") }

// A Command is a line for a shell, in parts that each stay whole on screen.
type Command []string

// with adds a flag.
func (c Command) with(flag string, value any) Command {
	return append(slices.Clip(c), "--"+flag+" "+config.Quote(config.Text(value)))
}

// withAll adds flags in the order of their names.
func (c Command) withAll(flags map[string]any) Command {
	for _, flag := range config.Names(flags) {
		c = c.with(flag, flags[flag])
	}
	return c
}

// withSliders adds flags at their sliders' values.
func (c Command) withSliders(v Values, flags ...string) Command {
	for _, flag := range flags {
		c = c.with(flag, v[flag])
	}
	return c
}

// values reads a query, in which each slider may be set within its range.
func (v View) values(query url.Values) (Values, error) {
	values := Values{}
	for _, s := range v.Controls() {
		values[s.Flag] = s.Start
		if query.Has(s.Flag) {
			x, err := strconv.ParseFloat(query.Get(s.Flag), 64)
			if err != nil || !(s.Min <= x && x <= s.Max) || s.Step >= 1 && x != float64(int(x)) {
				return nil, input.Errorf("%s is %.20q; expected %g to %g, in steps of %g", s.Flag, query.Get(s.Flag), s.Min, s.Max, s.Step)
			}
			values[s.Flag] = x
		}
	}
	for name := range query {
		if _, known := values[name]; !known {
			return nil, input.Errorf("there is no setting %.40q", name)
		}
	}
	return values, nil
}

func (v View) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var frame Frame
	values, err := v.values(r.URL.Query())
	if err == nil {
		frame, err = v.Draw(r.Context(), values) // the context ends when the page drops the request
	}
	switch {
	case err == nil:
		render(w, "frame", frame)
	case input.IsError(err):
		http.Error(w, advice.Error(err), http.StatusBadRequest)
	default:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func render(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = pages.ExecuteTemplate(w, name, data) // it fails only if the browser has gone
}

// Handler serves the page, its assets, and each view's frames under /frame/NAME.
func Handler(views ...View) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { render(w, "page.html", views) })
	mux.HandleFunc("GET /style.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = w.Write(report.Style())
	})
	mux.Handle("GET /explore.css", http.FileServerFS(assets))
	mux.Handle("GET /explore.js", http.FileServerFS(assets))
	for _, view := range views {
		mux.Handle("GET /frame/"+view.Name, view)
		mux.HandleFunc("GET /activity/"+view.Name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			if view.Activity != nil {
				_, _ = io.WriteString(w, view.Activity())
			}
		})
	}
	return localOnly(mux)
}

// localOnly keeps other web sites out: one whose name has been pointed at this machine, and one that asks for frames to
// burn its CPUs. The port is not compared, since an SSH tunnel may change it.
func localOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		local := slices.Contains([]string{"127.0.0.1", "localhost"}, (&url.URL{Host: r.Host}).Hostname())
		own := r.URL.Path == "/" || slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
		if !local || !own {
			http.Error(w, "heed explore answers only its own page, at 127.0.0.1 or localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; style-src-attr 'unsafe-inline'; frame-ancestors 'none'")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// withToken serves next under /TOKEN/ alone, which keeps out the machine's other users. The token is in the path and not in
// a cookie, since a browser sends a host's cookies to all of its ports, whoever listens there (RFC 6265, section 8.5).
func withToken(token string, next http.Handler) http.Handler {
	next = http.StripPrefix("/"+token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, _, closed := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		if !closed || subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 0 {
			http.Error(w, "Open the whole address that heed explore printed. It is new each time that heed starts.", http.StatusForbidden)
			return
		}
		w.Header().Set("Referrer-Policy", "no-referrer")
		next.ServeHTTP(w, r)
	})
}

// usualPort is tried first, so that an SSH tunnel still works after a restart.
const usualPort = 24333

// listen opens a port of 127.0.0.1. Port 0 stands for the usual one or, if that is taken, any.
func listen(ctx context.Context, port uint16) (net.Listener, error) {
	at := func(port uint16) (net.Listener, error) {
		return new(net.ListenConfig).Listen(ctx, "tcp4", fmt.Sprint("127.0.0.1:", port))
	}
	listener, err := at(cmp.Or(port, usualPort))
	if err != nil && port == 0 {
		return at(0)
	}
	return listener, err
}

// Serve serves the views on 127.0.0.1 until ctx ends. It calls ready with the page's address, which holds a fresh
// token; port 0 picks one as [listen] does.
func Serve(ctx context.Context, port uint16, ready func(address string) error, views ...View) error {
	listener, err := listen(ctx, port)
	if err != nil {
		return input.Errorf("--port: %w; choose another, or leave it out", err)
	}
	defer listener.Close()
	token := rand.Text()
	if err := ready("http://" + listener.Addr().String() + "/" + token + "/"); err != nil {
		return err
	}
	server := &http.Server{Handler: withToken(token, Handler(views...)), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
