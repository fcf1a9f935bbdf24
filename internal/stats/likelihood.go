package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// Time grows with the cube of the smaller factor's effects. Past mostExact of them, they are cut into blocks
// whose likelihoods are multiplied, which loses a little of data that is by then plentiful.
const mostExact, blockSize = 200, 64

// likelihood is the restricted likelihood. The factor with more effects, the outer one, is eliminated level by level.
// That leaves a dense matrix whose columns are the inner factor's effects, the two sides' means, and the values.
type likelihood struct {
	blocks      []*block
	peopleInner bool
	counts      [2]float64
	freedom     float64
	matrix      []float64
}

type block struct {
	// inner gives each inner level's column on each side, or -1.
	inner   [][2]int
	effects int
	// outer holds each outer level's sums.
	outer []outerLevel
	// own holds each inner column's sums, and squares each side's sum of squared values.
	own     []innerEffect
	squares [2]float64
}

type innerEffect struct {
	side Side
	tally
}

type outerLevel struct {
	counts [2]float64
	// entries are in the order of their columns.
	entries []entry
}

type entry struct {
	column int
	side   Side
	value  float64
}

func newLikelihood(cells []Observation, people, scenarios factor) *likelihood {
	l := &likelihood{peopleInner: people.effects < scenarios.effects, freedom: float64(len(cells))}
	inner, outer := scenarios, people
	if l.peopleInner {
		inner, outer = people, scenarios
	}
	blocks := 1
	if inner.effects > mostExact {
		blocks = (inner.effects + blockSize - 1) / blockSize
	}
	members := make([][]int, blocks)
	for i, level := range inner.of {
		place := level * blocks / len(inner.weights)
		members[place] = append(members[place], i)
		l.counts[cells[i].Side]++
	}
	for _, indices := range members {
		b := newBlock(cells, indices, inner, outer)
		l.blocks = append(l.blocks, b)
		for _, side := range []Side{A, B} {
			if slices.ContainsFunc(b.own, func(e innerEffect) bool { return e.side == side }) {
				l.freedom--
			}
		}
		if size := b.width() * b.width(); size > len(l.matrix) {
			l.matrix = make([]float64, size)
		}
	}
	return l
}

func (b *block) width() int { return b.effects + 3 }

func newBlock(cells []Observation, indices []int, inner, outer factor) *block {
	b := &block{}
	innerPlaces, outerPlaces := map[int]int{}, map[int]int{}
	var sums [][2]float64
	for _, i := range indices {
		c := cells[i]
		if _, known := innerPlaces[inner.of[i]]; !known {
			innerPlaces[inner.of[i]], b.inner = len(b.inner), append(b.inner, [2]int{-1, -1})
		}
		column := &b.inner[innerPlaces[inner.of[i]]][c.Side]
		if *column < 0 {
			*column, b.own = len(b.own), append(b.own, innerEffect{side: c.Side})
		}
		b.own[*column].add(c.Value, 1)
		b.squares[c.Side] += c.Value * c.Value

		place, known := outerPlaces[outer.of[i]]
		if !known {
			place, outerPlaces[outer.of[i]] = len(b.outer), len(b.outer)
			b.outer, sums = append(b.outer, outerLevel{}), append(sums, [2]float64{})
		}
		level := &b.outer[place]
		level.counts[c.Side]++
		level.entries = append(level.entries, entry{column: *column, side: c.Side, value: 1})
		sums[place][c.Side] += c.Value
	}
	b.effects = len(b.own)
	for place := range b.outer {
		level := &b.outer[place]
		for _, side := range []Side{A, B} {
			if level.counts[side] > 0 {
				level.entries = append(level.entries,
					entry{column: b.effects + int(side), side: side, value: level.counts[side]},
					entry{column: b.effects + 2, side: side, value: sums[place][side]})
			}
		}
		slices.SortStableFunc(level.entries, func(x, y entry) int { return cmp.Compare(x.column, y.column) })
	}
	return b
}

// deviance is -2 times the log likelihood, less a constant, at the best residual variance, which it also gives.
func (l *likelihood) deviance(p parameters) (deviance, residualVariance float64) {
	outer, inner, residual := p.covariances()
	if l.peopleInner {
		outer, inner = inner, outer
	}
	precision := [2]float64{1 / residual[A], 1 / residual[B]}
	logDeterminant, squares := l.counts[B]*math.Log(residual[B]), 0.0
	for _, b := range l.blocks {
		n := b.width()
		matrix := l.matrix[:n*n]
		clear(matrix)
		logDeterminant += b.addInner(matrix, inner, precision) + b.eliminateOuter(matrix, outer, precision)
		if _, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: matrix}); !ok {
			return math.MaxFloat64, 0
		}
		for i := range n - 1 {
			logDeterminant += 2 * math.Log(matrix[i*n+i])
		}
		squares += matrix[n*n-1] * matrix[n*n-1]
	}
	return logDeterminant + l.freedom*math.Log(squares), squares / l.freedom
}

// addInner fills the upper triangle as if there were no outer factor, and gives the log determinant of the covariances.
func (b *block) addInner(matrix []float64, g covariance, precision [2]float64) (logDeterminant float64) {
	n := b.width()
	values := n - 1
	for column, e := range b.own {
		mean, count, sum := b.effects+int(e.side), e.weight*precision[e.side], e.sum*precision[e.side]
		matrix[column*n+column], matrix[column*n+mean], matrix[column*n+values] = count, count, sum
		matrix[mean*n+mean] += count
		matrix[mean*n+values] += sum
	}
	for side, squares := range b.squares {
		// The extra sliver keeps a residual when people and scenarios explain every value.
		matrix[values*n+values] += squares*precision[side]*(1+1e-6) + 1e-12
		if mean := b.effects + side; matrix[mean*n+mean] == 0 {
			matrix[mean*n+mean] = 1
		}
	}
	determinant := g[A][A]*g[B][B] - g[A][B]*g[A][B]
	logBoth, logAlone := math.Log(determinant), [2]float64{math.Log(g[A][A]), math.Log(g[B][B])}
	for _, columns := range b.inner {
		first, last := min(columns[A], columns[B]), max(columns[A], columns[B])
		if first < 0 {
			side := b.own[last].side
			matrix[last*n+last] += 1 / g[side][side]
			logDeterminant += logAlone[side]
			continue
		}
		matrix[columns[A]*(n+1)] += g[B][B] / determinant
		matrix[columns[B]*(n+1)] += g[A][A] / determinant
		matrix[first*n+last] -= g[A][B] / determinant
		logDeterminant += logBoth
	}
	return logDeterminant
}

// eliminateOuter takes each outer level's effects out of the matrix, and gives the log determinant of what it took.
func (b *block) eliminateOuter(matrix []float64, g covariance, precision [2]float64) (logDeterminant float64) {
	n := b.width()
	ofG := g[A][A]*g[B][B] - g[A][B]*g[A][B]
	for _, level := range b.outer {
		onA, onB := level.counts[A]*precision[A], level.counts[B]*precision[B]
		determinant := 1 + onA*g[A][A] + onB*g[B][B] + onA*onB*ofG
		logDeterminant += math.Log(determinant)
		// This is the effects' covariance given the data, scaled by the precisions on either side.
		across := g[A][B] * precision[A] * precision[B] / determinant
		given := covariance{
			{(g[A][A] + onB*ofG) * precision[A] * precision[A] / determinant, across},
			{across, (g[B][B] + onA*ofG) * precision[B] * precision[B] / determinant},
		}
		from := 0
		for i, x := range level.entries {
			if x.column != level.entries[from].column {
				from = i
			}
			row, scaled := matrix[x.column*n:], [2]float64{x.value * given[x.side][A], x.value * given[x.side][B]}
			for _, y := range level.entries[from:] {
				row[y.column] -= scaled[y.side] * y.value
			}
		}
	}
	return logDeterminant
}
