package kernel

// WithTileSyntax sets the delimiters of holes and the sigil of directives, for the tiles that name none of their own.
// An empty string stands for the default: "${", "}" and "@".
func WithTileSyntax(opening, closing, sigil string) Option {
	return func(c *config) error { c.TileDelims, c.TileSigil = [2]string{opening, closing}, sigil; return nil }
}
