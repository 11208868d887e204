package index

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Vector is an embedding at one signed byte a dimension. Only its direction counts.
type Vector []byte

// NewVector rounds an embedding.
func NewVector(embedding []float32) Vector {
	largest := math.SmallestNonzeroFloat32
	for _, value := range embedding {
		largest = max(largest, math.Abs(float64(value)))
	}
	v := make(Vector, len(embedding))
	for i, value := range embedding {
		v[i] = byte(int8(math.Round(float64(value) / largest * math.MaxInt8)))
	}
	return v
}

func (v Vector) cosine(other Vector) float64 {
	if len(v) != len(other) {
		return 0
	}
	var product, own, others int
	for i := range v {
		a, b := int(int8(v[i])), int(int8(other[i]))
		product, own, others = product+a*b, own+a*a, others+b*b
	}
	return float64(product) / max(math.Sqrt(float64(own)*float64(others)), 1)
}

// signBytes holds the signs of a vector's first dimensions. They stay in memory, and choose the
// passages whose whole vectors are compared.
const signBytes = 64

func (v Vector) signs() []byte {
	signs := make([]byte, signBytes)
	for i, value := range v[:min(len(v), 8*signBytes)] {
		if int8(value) > 0 {
			signs[i/8] |= 1 << (i % 8)
		}
	}
	return signs
}

// addSigns records those of the newest passage.
func (s *Segment) addSigns(v Vector) {
	if len(v) > 0 {
		skipped := (len(s.Lengths)-1)*signBytes - len(s.Signs)
		s.Signs = append(append(s.Signs, make([]byte, skipped)...), v.signs()...)
	}
}

// Meaning is a question as an embedding model sees it.
type Meaning struct {
	Question Vector
	// Unrelated are texts on other subjects. Models differ in how close they put such texts, so these set the zero.
	Unrelated []Vector
}

// closeness is 0 for a passage that is as close to an unrelated text as to the question, and 1 at most.
func (m Meaning) closeness(passage Vector) float64 {
	floor := 0.0
	for _, other := range m.Unrelated {
		floor = max(floor, passage.cosine(other))
	}
	return (passage.cosine(m.Question) - floor) / max(1-floor, 0.01)
}

// nearest returns the passages whose signs differ the least from the question's.
func (m Meaning) nearest(segments []*Segment, limit int) (best []candidate) {
	wanted := m.Question.signs()
	keep := func() {
		slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
		best = best[:min(len(best), limit)]
	}
	worst := math.MaxInt
	for _, segment := range segments {
		for number := range len(segment.Signs) / signBytes {
			signs, distance := segment.Signs[number*signBytes:], 0
			for i := 0; i < signBytes; i += 8 {
				distance += bits.OnesCount64(binary.LittleEndian.Uint64(signs[i:]) ^ binary.LittleEndian.Uint64(wanted[i:]))
			}
			if distance >= worst {
				continue
			}
			best = append(best, candidate{segment: segment, page: segment.pageOf(int32(number)), passage: int32(number), distance: distance})
			if len(best) == 2*limit {
				keep()
				worst = best[limit-1].distance
			}
		}
	}
	keep()
	return best
}
