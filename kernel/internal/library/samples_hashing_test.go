package library

func hashingSamples() samples {

	return samples{
		"hash_range":    {with(0), with(62), with(256), with(157766400000), with(-1)},
		"hash_interval": {with(1.0, 5.0), with(0.3, -1e300), with(-1e308, 1e308).refused("not a finite f64")},
		"coin_flip":     {with(0.0), with(0.85), with(1.0), with(85.0).refused("from 0 to 1")},
		"unfair_coin":   {with(0.0), with(0.3), with(1.0), with(1.5).refused("from 0 to 1")},
		"chance":        {with(0.3), with(-0.1).refused("from 0 to 1")},
		"blend":         {with(0.0), with(0.25), with(1.5).refused("from 0 to 1")},
		"n_of":          {with(3, 10), with(4, 3).refused("more than m"), with(0, 0).refused("from 1 to 65536")},
	}
}
