"""Small STEP and IGES files whose shapes are known by arithmetic."""

import numpy as np


class Entities:
    def __init__(self):
        self.lines = []

    def __call__(self, text):
        self.lines.append(f"#{len(self.lines) + 1}={text};")
        return f"#{len(self.lines)}"

    def point(self, x, y, z):
        return self(f"CARTESIAN_POINT('',({x:f},{y:f},{z:f}))")

    def frame(self, x=0, y=0, z=0):
        up, across = self("DIRECTION('',(0.,0.,1.))"), self("DIRECTION('',(1.,0.,0.))")
        return self(f"AXIS2_PLACEMENT_3D('',{self.point(x, y, z)},{up},{across})")


def cylinder(add, radius, height):
    def bound(circle, sense):
        edge = add(f"ORIENTED_EDGE('',*,*,{circle},{sense})")
        loop = add(f"EDGE_LOOP('',({edge}))")
        return add(f"FACE_BOUND('',{loop},.T.)")

    circles, faces = [], []
    for z, sense in (0, ".F."), (height, ".T."):
        start = add(f"VERTEX_POINT('',{add.point(radius, 0, z)})")
        curve = add(f"CIRCLE('',{add.frame(z=z)},{radius:f})")
        circles.append(add(f"EDGE_CURVE('',{start},{start},{curve},.T.)"))
        plane = add(f"PLANE('',{add.frame(z=z)})")
        faces.append(add(f"ADVANCED_FACE('',({bound(circles[-1], sense)}),{plane},{sense})"))
    side = add(f"CYLINDRICAL_SURFACE('',{add.frame()},{radius:f})")
    rims = f"{bound(circles[0], '.T.')},{bound(circles[1], '.F.')}"
    faces.append(add(f"ADVANCED_FACE('',({rims}),{side},.T.)"))
    shell = add(f"CLOSED_SHELL('',({','.join(faces)}))")
    return add(f"MANIFOLD_SOLID_BREP('',{shell})")


def step_of(radius, height, prefix=".MILLI."):
    """An assembly of two red instances of the cylinder "pin", the second 30 along x."""
    add = Entities()
    units = [
        add(f"(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({prefix},.METRE.))"),
        add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))"),
        add("(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())"),
    ]
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({','.join(units)}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    use = add("APPLICATION_CONTEXT('design')")

    def product(name, representation):
        context = add(f"PRODUCT_CONTEXT('',{use},'mechanical')")
        made = add(f"PRODUCT('{name}','{name}','',({context}))")
        formed = add(f"PRODUCT_DEFINITION_FORMATION('','',{made})")
        stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{use},'design')")
        defined = add(f"PRODUCT_DEFINITION('design','',{formed},{stage})")
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{defined})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({shape},{representation})")
        return defined

    solid, origin, places = cylinder(add, radius, height), add.frame(), [add.frame(), add.frame(30)]
    own = add(f"ADVANCED_BREP_SHAPE_REPRESENTATION('',({origin},{solid}),{space})")
    whole = add(f"SHAPE_REPRESENTATION('',({','.join(places)}),{space})")
    pin, pair = product("pin", own), product("pair", whole)
    for place in places:
        usage = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE('{place}','','',{pair},{pin},$)")
        moved = add(f"ITEM_DEFINED_TRANSFORMATION('','',{origin},{place})")
        related = add(
            f"(REPRESENTATION_RELATIONSHIP('','',{own},{whole})"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({moved})"
            "SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{usage})")
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({related},{shape})")
    style = add("COLOUR_RGB('',1.,0.,0.)")
    for wrapper in (
        "FILL_AREA_STYLE_COLOUR('',{})",
        "FILL_AREA_STYLE('',({}))",
        "SURFACE_STYLE_FILL_AREA({})",
        "SURFACE_SIDE_STYLE('',({}))",
        "SURFACE_STYLE_USAGE(.BOTH.,{})",
        "PRESENTATION_STYLE_ASSIGNMENT(({}))",
        f"STYLED_ITEM('',({{}}),{solid})",
        f"MECHANICAL_DESIGN_GEOMETRIC_PRESENTATION_REPRESENTATION('',({{}}),{space})",
    ):
        style = add(wrapper.format(style))
    header = [
        "FILE_DESCRIPTION((''),'2;1');",
        "FILE_NAME('','',(''),(''),'','','');",
        "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));",
    ]
    lines = ["ISO-10303-21;", "HEADER;", *header, "ENDSEC;", "DATA;", *add.lines, "ENDSEC;"]
    return "\n".join([*lines, "END-ISO-10303-21;", ""]).encode()


def iges_of(sides):
    """A box in inches, as six loose B-spline faces."""
    entries, parameters = [], []
    for face in range(6):
        corners = [np.roll([face % 2, u, v], face // 2) * sides for v in (0, 1) for u in (0, 1)]
        rows = ["128,1,1,1,1,0,0,1,0,0,0.,0.,1.,1.,0.,0.,1.,1.,1.,1.,1.,1.,"]
        rows += ["".join(f"{number:.1f}," for number in corner) for corner in corners]
        rows.append("0.,1.,0.,1.;")
        first = [128, len(parameters) + 1, 0, 0, 0, 0, 0, 0, "00000000"]
        for fields in first, [128, 0, 0, len(rows), 0]:
            entries.append("".join(f"{field:>8}" for field in fields))
        parameters += [f"{row:64}{2 * face + 1:8}" for row in rows]
    header = ["1H,,1H;,,,,,32,38,6,308,15,,1.,1,2HIN,1,1.,15H20260101.000000,1E-6,100.,", ",,11,0;"]
    sections = {"S": [""], "G": header, "D": entries, "P": parameters}
    sections["T"] = ["".join(f"{name}{len(rows):7}" for name, rows in sections.items())]
    return "".join(
        f"{row:72}{name}{number:7}\n"
        for name, rows in sections.items()
        for number, row in enumerate(rows, 1)
    ).encode()
