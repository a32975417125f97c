package effects

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/heed-models/heed/input"
)

// A cluster is some subjects who are independent of all the others: those of one cage or, without groups, one alone.
type cluster struct {
	name     string // such as "cage c1" or "subject m1"
	subjects []*subject
}

// ReadGroups notes the subject's cage, litter or other group under some formulas. Cells is as for [NewFrame].
func (f *Frame) ReadGroups(formulas []Formula, cells func(name string) []string) error {
	for _, formula := range formulas {
		for _, v := range slices.Concat(formula.Groups...) {
			labels := slices.Compact(slices.DeleteFunc(slices.Clone(cells(v.Name)), func(cell string) bool { return cell == "" }))
			switch {
			case len(labels) == 0:
				return input.Errorf("in '%v', subject %q has no %s; fill it in, or leave the subject out", formula, f.Subject, v.Name)
			case len(labels) > 1:
				return input.Errorf("in '%v', subject %q has both %.40q and %.40q as its %s, and a group holds whole subjects; give each subject one, or leave that bracket out",
					formula, f.Subject, labels[0], labels[1], v.Name)
			case f.groups == nil:
				f.groups = map[string]string{}
			}
			f.groups[v.Name] = labels[0]
		}
	}
	return nil
}

// group names the subject's group, as in "cage c1".
func (s *subject) group(columns Term) string {
	var names []string
	for _, v := range columns {
		names = append(names, v.Name+" "+s.pieces[0].Groups[v.Name])
	}
	return strings.Join(names, ", ")
}

// findClusters joins the subjects who share any group. Where cages lie within litters, that gives the litters.
func (c *cohort) findClusters() error {
	of := map[*subject]*cluster{}
	for _, s := range c.subjects {
		of[s] = &cluster{"subject " + s.name, []*subject{s}}
		c.clusters = append(c.clusters, of[s])
	}
	for _, columns := range c.formula.Groups {
		firsts := map[string]*subject{}
		for _, s := range slices.Backward(c.subjects) {
			firsts[s.group(columns)] = s
		}
		if len(firsts) == 1 || len(firsts) == len(c.subjects) {
			continue
		}
		c.groups = append(c.groups, columns)
		for _, s := range c.subjects {
			if into, from := of[firsts[s.group(columns)]], of[s]; into != from {
				for _, moved := range from.subjects {
					of[moved] = into
				}
				into.name, into.subjects, from.subjects = s.group(columns), append(into.subjects, from.subjects...), nil
			}
		}
	}
	c.clusters = slices.DeleteFunc(c.clusters, func(k *cluster) bool { return k.subjects == nil })
	if len(c.clusters) == 1 && c.groups != nil {
		return c.errorf("the groups cross, so that no subjects are independent of the rest; keep only the group by which the treatment was given")
	}
	return nil
}

// in returns the coordinates of the cluster's points, subject by subject.
func (k *cluster) in(b basis) *mat.Dense {
	var data []float64
	for _, s := range k.subjects {
		data = append(data, b.rows(s.first, s.first+len(s.points)).RawMatrix().Data...)
	}
	return mat.NewDense(len(data)/len(b.vectors), len(b.vectors), data)
}

// isLone reports whether some effect wholly rests on one cluster of several. The basis is orthonormal, so a singular value of 1
// is a direction that no other cluster has.
func (c *cohort) isLone(k *cluster, fixed basis) bool {
	var svd mat.SVD
	return len(c.clusters) > 1 && svd.Factorize(k.in(fixed), mat.SVDNone) && svd.Values(nil)[0] >= 1-negligible
}

// loneCluster returns the first that is lone, or nil.
func (c *cohort) loneCluster(fixed basis) *cluster {
	if i := slices.IndexFunc(c.clusters, func(k *cluster) bool { return c.isLone(k, fixed) }); i >= 0 {
		return c.clusters[i]
	}
	return nil
}

// groupOfOne refuses an effect that rests on one cluster, since it cannot be told from that cluster's own ways.
func (c *cohort) groupOfOne(lone *cluster) error {
	unit, _, _ := strings.Cut(lone.name, " ")
	remedy := "leave out the term or the " + unit
	for _, v := range Variables(c.formula) {
		if value, alone := c.valueOfItsOwn(lone, v); alone {
			return c.errorf("%s = %s is a group of one (%s), so its effect cannot be told from that %s's own ways; %s", v.Name, value, lone.name, unit, remedy)
		}
	}
	return c.errorf("%s is a group of one, as no other has its combination of %v; %s", lone.name, Term(Variables(c.formula)), remedy)
}

// valueOfItsOwn returns a level that only one cluster has, or its number if all the others share another.
func (c *cohort) valueOfItsOwn(k *cluster, v Variable) (value string, alone bool) {
	var own []string
	others := map[string]bool{}
	for _, s := range c.subjects {
		for _, p := range s.points {
			if slices.Contains(k.subjects, s) {
				own = append(own, p[v.String()])
			} else {
				others[p[v.String()]] = true
			}
		}
	}
	i := slices.IndexFunc(own, func(value string) bool { return !others[value] })
	if i < 0 || c.frame.columns[v].levels == nil && len(others) > 1 {
		return "", false
	}
	return own[i], true
}
