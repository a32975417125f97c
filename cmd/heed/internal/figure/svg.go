package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// svg is a [vg.Canvas] that writes far less than gonum's own: coordinates are rounded, shapes of one style share an
// element, and text names fonts that viewers have. Its origin is the top left corner, so y is negative throughout.
type svg struct {
	body  bytes.Buffer
	open  string // the attributes of the path that is still being written
	state svgState
	stack []svgState
}

type svgState struct {
	ink    color.NRGBA
	width  vg.Length
	dashes []vg.Length
	groups int // opened since the last Push
}

// short formats a length to a hundredth of a point.
func short(x vg.Length) string {
	return strconv.FormatFloat(math.Round(float64(x)*100)/100+0, 'f', -1, 64)
}

func (s *svg) document(width, height vg.Length) []byte {
	s.element("</svg>")
	head := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]spt" height="%[2]spt" viewBox="0 0 %[1]s %[2]s" `+
		`font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" stroke-linejoin="round">`+"\n"+
		`<rect width="100%%" height="100%%" fill="#fff"/>`+"\n", short(width), short(height))
	return append(head, s.body.Bytes()...)
}

func (s *svg) closePath() {
	if s.open != "" {
		s.body.WriteString("\"/>\n")
		s.open = ""
	}
}

func (s *svg) element(format string, args ...any) {
	s.closePath()
	fmt.Fprintf(&s.body, format+"\n", args...)
}

// group applies attributes to all that is drawn until the next Pop.
func (s *svg) group(attributes string) {
	s.element("<g %s>", attributes)
	s.state.groups++
}

func (s *svg) paint(property string) string {
	ink := s.state.ink
	paint := fmt.Sprintf(`%s="#%02x%02x%02x"`, property, ink.R, ink.G, ink.B)
	if ink.A < 0xff {
		paint += fmt.Sprintf(` %s-opacity="%.2f"`, property, float64(ink.A)/0xff)
	}
	return paint
}

// path writes straight lines and whole circles, which is all that marks and axes use.
func (s *svg) path(attributes string, path vg.Path) {
	if len(path) == 0 {
		return
	}
	if attributes != s.open {
		s.closePath()
		s.body.WriteString("<path " + attributes + ` d="`)
		s.open = attributes
	}
	var lastX, lastY string
	for i, part := range path {
		x, y := short(part.Pos.X), short(-part.Pos.Y)
		switch {
		case part.Type == vg.CloseComp:
			s.body.WriteByte('z')
		case part.Type == vg.ArcComp:
			fmt.Fprintf(&s.body, "M%s %sa%s %[3]s 0 1 0 .01 0", x, short(-part.Pos.Y-part.Radius), short(part.Radius))
		case part.Type == vg.MoveComp || i == 0:
			s.body.WriteString("M" + x + " " + y)
		case x != lastX && y != lastY:
			s.body.WriteString("L" + x + " " + y)
		case x != lastX:
			s.body.WriteString("H" + x)
		case y != lastY:
			s.body.WriteString("V" + y)
		}
		lastX, lastY = x, y
	}
}

func (s *svg) SetLineWidth(width vg.Length)                { s.state.width = width }
func (s *svg) SetLineDash(dashes []vg.Length, _ vg.Length) { s.state.dashes = dashes }
func (s *svg) SetColor(c color.Color)                      { s.state.ink = straight(or(c, Black)) }
func (s *svg) Fill(path vg.Path)                           { s.path(s.paint("fill"), path) }
func (s *svg) Scale(x, y float64)                          { s.group(fmt.Sprintf(`transform="scale(%g %g)"`, x, y)) }

func (s *svg) Rotate(radians float64) {
	s.group(fmt.Sprintf(`transform="rotate(%.4g)"`, -radians*180/math.Pi))
}

func (s *svg) Translate(by vg.Point) {
	s.group(fmt.Sprintf(`transform="translate(%s %s)"`, short(by.X), short(-by.Y)))
}

func (s *svg) Push() {
	s.stack = append(s.stack, s.state)
	s.state.groups = 0
}

func (s *svg) Pop() {
	for range s.state.groups {
		s.element("</g>")
	}
	s.state, s.stack = s.stack[len(s.stack)-1], s.stack[:len(s.stack)-1]
}

func (s *svg) Stroke(path vg.Path) {
	if s.state.width <= 0 {
		return
	}
	attributes := `fill="none" ` + s.paint("stroke") + ` stroke-width="` + short(s.state.width) + `"`
	if len(s.state.dashes) > 0 {
		attributes += ` stroke-dasharray="` + strings.Join(Map(s.state.dashes, short), " ") + `"`
	}
	s.path(attributes, path)
}

func (s *svg) FillString(face font.Face, at vg.Point, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	attributes := s.paint("fill")
	if face.Font.Weight == xfont.WeightBold {
		attributes += ` font-weight="bold"`
	}
	if hasWidth(text) {
		attributes += ` textLength="` + short(face.Width(strings.TrimSpace(text))) + `" lengthAdjust="spacingAndGlyphs"`
	}
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(text)) // a Buffer never fails
	s.element(`<text x="%s" y="%s" font-size="%s" %s>%s</text>`, short(at.X), short(-at.Y), short(face.Font.Size), attributes, &escaped)
}

// hasWidth reports whether text is to state its width. A viewer with none of the named fonts draws a wider one, which would run
// into what follows. A short text has room for that, and the width of scripts that the font lacks is not known.
func hasWidth(text string) bool {
	lacking := func(r rune) bool {
		return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic)
	}
	return utf8.RuneCountInString(text) > 5 && !strings.ContainsFunc(text, lacking)
}

func (s *svg) DrawImage(box vg.Rectangle, picture image.Image) {
	var data bytes.Buffer
	if png.Encode(&data, picture) != nil {
		return // it has no pixels
	}
	size, sharp := box.Size(), ""
	if vg.Length(picture.Bounds().Dx()) < size.X {
		sharp = ` style="image-rendering:pixelated"`
	}
	s.element(`<image x="%s" y="%s" width="%s" height="%s" preserveAspectRatio="none"%s href="data:image/png;base64,%s"/>`,
		short(box.Min.X), short(-box.Max.Y), short(size.X), short(size.Y), sharp, base64.StdEncoding.EncodeToString(data.Bytes()))
}
