{{ terms_of(source('core', 'published_models')) }}
