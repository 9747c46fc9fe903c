// Hermes's web dashboard: it lends React alone, and the entry is a plain script that registers a component.
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import { fetchJSON } from './fetch-json.js';

Object.assign(window, {
  __HERMES_PLUGIN_SDK__: { React, fetchJSON },
  __HERMES_PLUGINS__: {
    register: (name, Tab) =>
      name === 'onceover' && createRoot(document.getElementById('root')).render(React.createElement(Tab)),
  },
});
document.body.append(Object.assign(document.createElement('script'), { src: '/entry.js' }));
