package index

import "math"

// What a passage must have of a question to be about the same thing.
const (
	// mostOfIt is the share of the question's worth that is enough by itself.
	mostOfIt = 0.7
	// A long question says much that no page does, so some of it is enough if that is telling.
	someOfIt    = 0.15
	telling     = 2.2
	headedWorth = 1.5
	// A word that none of many pages has is a sign of another subject, and counts up to so many times.
	foreignWorth = 2
)

// answers reports whether a passage is on the question's subject. Everyday words count only if it has no others,
// and then only in a heading.
func (s *search) answers(read reading) bool {
	least, rarest := everydayWeight, rarity(1, s.pages)
	for _, k := range s.keywords {
		if k.weight >= pairWeight && (!k.doubtful || k.pages > 0) {
			least = pairWeight
		}
	}
	var asked, found, evidence float64
	for _, k := range s.keywords {
		worth := k.weight * k.emphasis * math.Sqrt(min(rarity(max(k.pages, 1), s.pages)/rarest, 1))
		switch place := read.found[k]; {
		case k.weight < least || k.doubtful && place == 0:
		case place&(inTitle|inHeading|inPath) != 0:
			asked, found, evidence = asked+worth, found+worth, evidence+headedWorth*worth
		case place != 0 && least == pairWeight:
			asked, found, evidence = asked+worth, found+worth, evidence+worth
		case k.pages == 0:
			asked += worth * min(math.Log10(s.passages+1)/2, foreignWorth)
		default:
			asked += worth
		}
	}
	for pair := range read.pairs {
		evidence += min(pair[0].weight, pair[1].weight) / 2
	}
	return found > 0 && (found >= mostOfIt*asked || found >= someOfIt*asked && evidence >= telling)
}
