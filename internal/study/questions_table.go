package study

import "fmt"

// AdaptTable starts a scale at 1, and lets choices and expected answers be numbers, or one value without a list.
func (q *Question) AdaptTable(table map[string]any) {
	q.Min = 1
	for key, value := range table {
		if name := plainName(key); name != "choices" && name != "expect" {
			continue
		}
		items, listed := value.([]any)
		if !listed {
			items = []any{value}
		}
		for i, item := range items {
			switch item.(type) {
			case int64, float64:
				items[i] = fmt.Sprint(item)
			}
		}
		table[key] = items
	}
}
